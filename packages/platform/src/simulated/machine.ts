import { deferred } from '../deferred.js';
import type { Platform } from '../platform.js';
import { simulatedDisk } from './disk.js';
import { Drive, type DriveControls } from './drive.js';
import { EventLoop } from './event-loop.js';
import { Host } from './network.js';
import { SeededRandom } from './random.js';
import type { Scheduler } from './scheduler.js';

/** The platform of one run of a program, and the signals that can be sent to it. */
export interface SimulatedProcess extends Platform {
  /** Resolves when it is killed or its machine loses power. Race it with work that may be cut off. */
  readonly killed: Promise<void>;
  /** `kill -9`: its timers and pending calls never finish, its sockets close, and the page cache stays. */
  kill(): void;
  /** `SIGSTOP`: disk calls and packets go on, and the process hears of them when it resumes. */
  pause(): void;
  resume(): void;
}

/** A host name, a drive and any number of processes. */
export class Machine {
  readonly name: string;
  readonly #seed: string;
  readonly #scheduler: Scheduler;
  readonly #drive: Drive;
  readonly #host: Host;
  readonly #loops = new Set<EventLoop>();
  #started = 0;

  constructor(name: string, seed: string, scheduler: Scheduler, machines: ReadonlyMap<string, Machine>) {
    this.name = name;
    this.#seed = seed;
    this.#scheduler = scheduler;
    this.#drive = new Drive(name, scheduler, new SeededRandom(`${seed}/disk`));
    const hostNamed = (other: string) => {
      const machine = machines.get(other);
      return machine ? machine.#host : undefined;
    };
    this.#host = new Host(name, hostNamed, scheduler, new SeededRandom(`${seed}/network`));
  }

  get drive(): DriveControls {
    return this.#drive;
  }

  get openSockets(): number {
    return this.#host.sockets.size;
  }

  /** Starts a process, and first the machine if it has lost power. */
  start(): SimulatedProcess {
    this.#host.powerOn();
    const loop = new EventLoop(this.#scheduler);
    const killed = deferred();
    this.#loops.add(loop);
    loop.onKill(() => {
      this.#scheduler.trace(`${this.name} loses a process`);
      this.#loops.delete(loop);
      killed.resolve();
    });
    return {
      clock: loop,
      random: new SeededRandom(`${this.#seed}/process ${this.#started++}`),
      disk: simulatedDisk(this.#drive, loop),
      network: this.#host.networkFor(loop),
      killed: killed.promise,
      kill: () => loop.kill(),
      pause: () => loop.pause(),
      resume: () => loop.resume(),
    };
  }

  /** Kills every process, with no word to their peers, and loses any part of what was not synced. */
  powerCut(): void {
    this.#scheduler.trace(`${this.name} loses power`);
    this.#host.powerOff();
    for (const loop of this.#loops) loop.kill();
    this.#drive.tree.powerCut(this.#drive.random);
  }

  /** Holds back packets from this machine to `other`, but not the other way. Returns the function that heals it. */
  partitionTo(other: Machine): () => void {
    return other.#host.linkFrom(this.#host).partition();
  }

  /** Breaks every connection between the two machines, at both ends. */
  resetConnectionsWith(other: Machine): void {
    this.#host.resetConnectionsWith(other.#host);
    other.#host.resetConnectionsWith(this.#host);
  }
}
