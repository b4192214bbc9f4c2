import { type ExecFileOptions, execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a module's source in a Node process that can import our packages. Rejects unless it exits by itself with 0. */
export function runProgram(source: string, options: ExecFileOptions = {}) {
  return promisify(execFile)(process.execPath, ['--input-type=module', '-e', source], {
    cwd: import.meta.dirname,
    timeout: 25_000,
    ...options,
  });
}
