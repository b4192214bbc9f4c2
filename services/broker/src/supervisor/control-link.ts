import { backoffMs } from '@tailrace/connection';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type Clock, type Random, sleep } from '@tailrace/platform';
import type { Control, MetadataUpdate, RegisterRequest, RegisterResponse } from '@tailrace/rpc';
import type { Logger } from 'pino';

const UNREGISTER_TIMEOUT_MS = 1000;

export interface ControlLinkOptions {
  readonly control: Control;
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
  /** Ends every loop and call. */
  readonly signal: AbortSignal;
}

export interface Follower {
  apply(update: MetadataUpdate): Promise<void>;
  isMakingProgress(): Promise<boolean>;
}

/** A broker's side of the Control service. It outlasts any outage of the controllers, and the shards serve meanwhile. */
export class ControlLink {
  readonly #options: ControlLinkOptions;
  #run: { brokerId: number; brokerEpoch: number } | undefined;
  #heartbeatIntervalMs = 0;
  #appliedVersion = 0;
  #outage = false;

  constructor(options: ControlLinkOptions) {
    this.#options = options;
  }

  async register(request: RegisterRequest): Promise<RegisterResponse> {
    const { control, signal } = this.#options;
    for (let failures = 1; ; failures++) {
      try {
        const response = await control.register(request, { signal });
        this.#run = { brokerId: request.brokerId, brokerEpoch: response.brokerEpoch };
        this.#heartbeatIntervalMs = response.heartbeatIntervalMs;
        this.#reached();
        return response;
      } catch (error) {
        await this.#backOff(error, failures);
      }
    }
  }

  /** Follows metadata and sends heartbeats. It ends only by rejecting: on the signal, or on a fault that is final. */
  async follow(follower: Follower): Promise<void> {
    await Promise.all([this.#followMetadata(follower), this.#beat(follower)]);
  }

  /** A courtesy that saves the controller its timeout, so a failure is no reason to stop less cleanly. */
  async unregister(): Promise<void> {
    if (!this.#run) return;
    const { control, clock, logger } = this.#options;
    const deadline = new AbortController();
    const timer = clock.after(UNREGISTER_TIMEOUT_MS, () => deadline.abort());
    try {
      await control.unregister(this.#run, { signal: deadline.signal });
    } catch (error) {
      logger.debug(`The controller was not told of this stop: ${messageOf(error)}`);
    }
    timer.cancel();
  }

  async #followMetadata(follower: Follower): Promise<never> {
    const { control, signal } = this.#options;
    for (let failures = 1; ; failures++) {
      try {
        for await (const { update } of control.followMetadata(this.#registered(), { signal })) {
          if (!update) continue;
          failures = 1;
          this.#reached();
          await follower.apply(update);
          this.#appliedVersion = update.version;
          // The controller holds its reply to an admin call until it hears this.
          await this.#heartbeat(follower);
        }
        throw new TailraceError('UNAVAILABLE', 'The controller ended the metadata stream.');
      } catch (error) {
        await this.#backOff(error, failures);
      }
    }
  }

  async #beat(follower: Follower): Promise<never> {
    const { clock, signal } = this.#options;
    for (;;) {
      await sleep(clock, this.#heartbeatIntervalMs, signal);
      await this.#heartbeat(follower);
    }
  }

  async #heartbeat(follower: Follower): Promise<void> {
    const { control, signal } = this.#options;
    if (!(await follower.isMakingProgress())) return;
    try {
      await control.heartbeat({ ...this.#registered(), appliedVersion: this.#appliedVersion }, { signal });
    } catch (error) {
      this.#endure(error);
    }
  }

  async #backOff(error: unknown, failures: number): Promise<void> {
    const { clock, random, signal } = this.#options;
    this.#endure(error);
    await sleep(clock, backoffMs(failures, random), signal);
  }

  /** Throws what cannot pass by waiting. */
  #endure(error: unknown): void {
    this.#options.signal.throwIfAborted();
    const passing =
      error instanceof TailraceError && (error.retriable || hasCode(error, 'CLOSED', 'DISK_FULL'));
    if (!passing) throw error;
    if (!this.#outage)
      this.#options.logger.warn(`No controller is answering; still trying. ${error.message}`);
    this.#outage = true;
  }

  #reached(): void {
    if (this.#outage) this.#options.logger.info('A controller is answering.');
    this.#outage = false;
  }

  #registered(): { brokerId: number; brokerEpoch: number } {
    return this.#run as { brokerId: number; brokerEpoch: number };
  }
}
