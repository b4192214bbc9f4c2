import { TailraceError } from '@tailrace/errors';
import type { Clock, Timer } from '@tailrace/platform';
import type { Leader } from '../core/leader.js';
import { replay } from './replay.js';
import { type RecordCodec, type State, StateLog } from './state-log.js';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

/** Serves a replayed state, and holds all that is not stored: timers, and requests that wait. */
export interface Service {
  stop(): void;
}

/** A kind of state machine, of which each partition of one internal topic holds one. */
export interface MachineDefinition<Entry, S extends State<Entry>, Served extends Service> {
  readonly topic: string;
  readonly codec: RecordCodec<Entry>;
  emptyState(): S;
  serve(state: S, log: StateLog<Entry>): Served;
}

/** A partition's state machine for one term of its leader: replayed, then served, and discarded when the term ends. */
export class Machine<Entry, S extends State<Entry>, Served extends Service> {
  readonly leader: Leader;
  readonly #definition: MachineDefinition<Entry, S, Served>;
  readonly #clock: Clock;
  #running: { readonly service: Served; readonly log: StateLog<Entry> } | undefined;
  /** Why there is no service. */
  #refusal: TailraceError;
  #retry: Timer | undefined;
  #retryMs = FIRST_RETRY_MS;

  constructor(definition: MachineDefinition<Entry, S, Served>, leader: Leader, clock: Clock) {
    this.leader = leader;
    this.#definition = definition;
    this.#clock = clock;
    this.#refusal = new TailraceError(
      'UNAVAILABLE',
      `The new leader of ${leader.replica.name} is replaying it.`,
    );
    leader.watch(() => leader.resignation && this.#discard(leader.resignation));
    void this.#load();
  }

  get service(): Served | undefined {
    return this.#running?.service;
  }

  get refusal(): TailraceError {
    return this.#refusal;
  }

  async #load(): Promise<void> {
    const { leader } = this;
    const { codec } = this.#definition;
    const state = this.#definition.emptyState();
    try {
      await replay(leader, codec, state);
    } catch (error) {
      if (!(error instanceof TailraceError)) throw error;
      this.#fail(error);
      return;
    }
    if (leader.resignation) return;
    const log = new StateLog({ leader, clock: this.#clock, codec, state, onBroken: this.#fail });
    this.#running = { service: this.#definition.serve(state, log), log };
    this.#retryMs = FIRST_RETRY_MS;
  }

  readonly #fail = (error: TailraceError): void => {
    const { resignation, replica } = this.leader;
    if (resignation) return;
    if (error.message !== this.#refusal.message)
      replica.context.logger.error(`${replica.name} cannot be served. ${error.message}`);
    this.#discard(error);
    this.#retry = this.#clock.after(this.#retryMs, () => void this.#load(), { background: true });
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  };

  #discard(reason: TailraceError): void {
    const running = this.#running;
    this.#running = undefined;
    this.#refusal = reason;
    this.#retry?.cancel();
    running?.log.close(reason);
    running?.service.stop();
  }
}
