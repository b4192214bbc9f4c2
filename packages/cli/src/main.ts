import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { CommanderError } from 'commander';
import { ExitCode, explain } from './failure.js';
import { checkEnvironment } from './syntax/environment.js';
import { buildProgram } from './syntax/program.js';
import { note } from './terminal/output.js';

// A failed write is reported to its caller. Losing the log must not stop a service.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});

async function main(): Promise<void> {
  const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
  const program = buildProgram(version);
  checkEnvironment(program, process.env);
  await program.parseAsync();
}

/** koffi syncs standard error at exit and deadlocks if that fails, as it does with a log file on a failed disk. */
function exit(code: number): never {
  if (fstatSync(process.stderr.fd).isFile()) {
    closeSync(process.stderr.fd);
    // This takes the descriptor that was just freed.
    openSync(devNull, 'w');
  }
  process.exit(code);
}

main().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : ExitCode.usage);
  const { message, exitCode } = explain(error);
  if (message) note(`error: ${message}`);
  // Whatever failed may have left a socket or a thread behind.
  process.stderr.write('', () => exit(exitCode));
});
