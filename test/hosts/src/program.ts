import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

/** Starts a program that the kernel kills when this process ends, and that the terminal's Ctrl-C does not reach. */
export function start(command: readonly string[], options: SpawnOptions = {}): ChildProcess {
  return spawn('setpriv', ['--pdeathsig=KILL', ...command], { detached: true, ...options });
}

/** Runs a program to its end and gives its output. Rejects, with all that it printed, unless it exits with 0. */
export async function run(command: readonly string[], input = ''): Promise<string> {
  const child = start(command);
  // A program that fails stops reading, and its exit code tells of that.
  child.stdin?.on('error', () => {}).end(input);
  const [[code, signal], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    child.stdout ? text(child.stdout) : '',
    child.stderr ? text(child.stderr) : '',
  ]);
  if (code !== 0) throw new Error(`${command.join(' ')} ended with ${code ?? signal}:\n${stdout}${stderr}`);
  return stdout;
}

export function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}

/** Sends a signal and waits for the program to end, unless it has ended already. */
export async function end(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
  if (isRunning(child) && child.kill(signal)) await once(child, 'exit');
}
