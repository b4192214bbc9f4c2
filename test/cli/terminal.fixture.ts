import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { LAUNCHER, temporaryFolder } from '../support/processes.js';

/** Runs a shell command on a real terminal, in an empty folder, with `tailrace` on its PATH. */
export function onTerminal(command, env = {}) {
  const folder = temporaryFolder();
  const launcher = `#!/bin/sh\nexec '${process.execPath}' '${LAUNCHER}' "$@"\n`;
  writeFileSync(join(folder, 'tailrace'), launcher, { mode: 0o755 });
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd: folder,
    env: { PATH: `${folder}:${process.env.PATH}`, HOME: folder, SHELL: '/bin/sh', TERM: 'dumb', ...env },
  });
  const exited = once(child, 'close');
  onTestFinished(async () => {
    // That hangs up the terminal, which ends what runs on it.
    child.kill('SIGKILL');
    await exited;
  });

  const terminal = {
    folder,
    screen: '',
    exited,
    type: (keys) => child.stdin.write(keys),
    shows: (pattern) => expect.poll(() => terminal.screen, { timeout: 30_000 }).toMatch(pattern),
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (terminal.screen += text));
  return terminal;
}
