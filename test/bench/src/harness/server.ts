import type { Lab, Program, Running } from './lab.js';
import { isListening } from './ports.js';

/** A program that listens on a port, and can be stopped and started again there. */
export class Server {
  #running: Running;

  constructor(
    private readonly lab: Lab,
    private readonly program: Program,
    private readonly port: number,
  ) {
    this.#running = lab.start(program);
  }

  get pid(): number {
    return this.#running.pid;
  }

  listening(): Promise<void> {
    return this.lab.until(`${this.program.name} to listen`, () => isListening(this.port));
  }

  signal(name: 'SIGSTOP' | 'SIGCONT'): void {
    this.#running.child.kill(name);
  }

  stop(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    return this.#running.stop(signal);
  }

  startAgain(): Promise<void> {
    this.#running = this.lab.start(this.program);
    return this.listening();
  }
}
