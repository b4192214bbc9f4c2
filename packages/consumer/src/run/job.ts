import type { ClientPlatform, Diagnostics } from '@tailrace/connection';
import type { PartitionRecord } from '@tailrace/records';
import type { DeadLetters } from './dead-letters.js';
import type { ExactlyOnceHandler, RunSettings } from './options.js';
import type { Outbox } from './outbox.js';
import type { Outputs } from './outputs.js';

/** What one call of `run` is to do, and with what. */
export interface Job<Input> {
  readonly settings: RunSettings;
  readonly platform: Pick<ClientPlatform, 'clock' | 'random'>;
  readonly diagnostics: Diagnostics;
  /** Aborts as the consumer begins to close. */
  readonly closing: AbortSignal;
  /** Throws `DecodeError`. */
  readonly decode: (record: PartitionRecord) => Input;
  readonly handler: ExactlyOnceHandler<Input, unknown, unknown>;
  readonly deadLetters: Pick<DeadLetters, 'send'> | undefined;
  /** Both are set under `exactlyOnce`. */
  readonly outputs: Outputs | undefined;
  readonly outbox: Outbox | undefined;
}

/** What the parts of a run ask of the whole. */
export interface Supervisor {
  /** Something may be able to start. */
  wake(): void;
  /** Stops the run. Only the first error counts. */
  fail(error: unknown): void;
}
