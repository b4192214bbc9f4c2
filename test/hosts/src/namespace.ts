import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { end, run } from './program.js';

/**
 * A network namespace with no name. A descriptor of this process keeps it alive, so the kernel removes it, with its
 * links and routes, however this process ends.
 */
export class Namespace {
  readonly #descriptor: number;

  private constructor(descriptor: number) {
    this.#descriptor = descriptor;
  }

  static async create(): Promise<Namespace> {
    const founder = spawn('unshare', ['--net', 'sh', '-c', 'echo; exec cat']);
    const isInside = await Promise.race([
      once(founder.stdout, 'data').then(() => true),
      once(founder, 'exit').then(() => false),
    ]);
    if (!isInside) throw new Error('A network namespace could not be made. This needs Linux, and root.');
    const namespace = new Namespace(openSync(`/proc/${founder.pid}/ns/net`, 'r'));
    await end(founder);
    return namespace;
  }

  get path(): string {
    return `/proc/${process.pid}/fd/${this.#descriptor}`;
  }

  /** The command line that runs `command` in here, with no process between. */
  inside(command: readonly string[]): string[] {
    return ['nsenter', `--net=${this.path}`, ...command];
  }

  /** Each line holds the arguments of one `ip` command. */
  async ip(lines: readonly string[]): Promise<void> {
    await run(this.inside(['ip', '-batch', '-']), `${lines.join('\n')}\n`);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
