import { failureFields, jitteredMs } from '@tailrace/connection';
import { hasCode, TailraceError } from '@tailrace/errors';
import { randomId, sleep } from '@tailrace/platform';
import type { GroupOffsets, Producer, Transaction } from '@tailrace/producer';
import { type Courier, type Parcel, Rewind } from '../group/parcel.js';
import type { ConsumerSettings } from '../options.js';
import { REWIND, TRANSACTION } from './events.js';
import { abandon, ownProducer } from './own-producer.js';

/** It outlasts a change of leader, and is the longest that a worker which has died holds up its output's readers. */
const TIMEOUT_MS = 20_000;
/** Sent between two waits for the producer. */
const STRIDE_BYTES = 256 * 1024;
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5000;
/** Fewer than this in a row are no outage, however far apart they were. */
const MIN_FAILURES_TO_GIVE_UP = 3;
const MAX_ID_BYTES = 255;

/**
 * The transactions of one `exactlyOnce` run. Its id is its own: what stops a member that has been replaced is that the
 * group refuses its offsets.
 */
export class Transactions implements Courier {
  readonly #settings: ConsumerSettings;
  readonly #group: string;
  readonly #transactionalId: string;
  readonly #producer: Producer;
  #trouble: { readonly sinceMs: number; failures: number } | undefined;

  constructor(settings: ConsumerSettings, group: string) {
    this.#settings = settings;
    this.#group = group;
    this.#transactionalId = idFor(group, `-run-${randomId(settings.platform.random)}`);
    this.#producer = ownProducer(settings, {
      transactionalId: this.#transactionalId,
      transactionTimeoutMs: TIMEOUT_MS,
      deliveryTimeoutMs: TIMEOUT_MS,
    });
  }

  async deliver(parcels: readonly Parcel[], offsets: GroupOffsets, signal: AbortSignal): Promise<void> {
    const { platform, diagnostics } = this.#settings;
    if (this.#trouble) await sleep(platform.clock, this.#backoffMs(this.#trouble.failures), signal);
    const startedMs = platform.clock.monotonic();
    try {
      await this.#producer.transaction((tx) => write(tx, parcels, offsets), { signal });
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof TailraceError ? this.#judge(error) : error;
    }
    this.#trouble = undefined;
    diagnostics.report(TRANSACTION, () => ({
      ...this.#names,
      recordCount: parcels.reduce((count, { records }) => count + records.length, 0),
      durationMs: platform.clock.monotonic() - startedMs,
    }));
  }

  close(): Promise<void> {
    return abandon(this.#producer);
  }

  get #names(): object {
    return { group: this.#group, transactionalId: this.#transactionalId };
  }

  #backoffMs(failures: number): number {
    const ceilingMs = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1));
    return jitteredMs(ceilingMs, this.#settings.platform.random);
  }

  /** A `Rewind`, or the error that stops the run. */
  #judge(cause: TailraceError): TailraceError {
    const { platform, diagnostics, retryTimeoutMs } = this.#settings;
    const stop = (problem: string) => new TailraceError(cause.code, `${problem} ${cause.message}`, { cause });
    if (!hasCode(cause, 'PARTITION_REVOKED', 'UNKNOWN_MEMBER', 'CLOSED')) {
      if (!mayPass(cause)) return stop('The output of run cannot be committed.');
      const nowMs = platform.clock.monotonic();
      const trouble = this.#trouble ?? { sinceMs: nowMs, failures: 0 };
      this.#trouble = trouble;
      if (++trouble.failures >= MIN_FAILURES_TO_GIVE_UP && nowMs - trouble.sinceMs >= retryTimeoutMs)
        return stop(`No transaction of run has committed for ${retryTimeoutMs} ms (retryTimeoutMs).`);
    }
    diagnostics.report(REWIND, () => ({ ...this.#names, ...failureFields(cause) }));
    return new Rewind(cause);
  }
}

function mayPass(error: TailraceError): boolean {
  return (
    error.retriable ||
    hasCode(
      error,
      'TRANSACTION_ABORTED',
      'COMMIT_UNKNOWN',
      'UNKNOWN_TRANSACTION',
      'INVALID_TRANSACTION_STATE',
    ) ||
    // A topic has changed since the record was checked. The next check counts that against the record.
    hasCode(error, 'UNKNOWN_TOPIC', 'UNKNOWN_PARTITION', 'RECORD_TOO_LARGE')
  );
}

async function write(tx: Transaction, parcels: readonly Parcel[], offsets: GroupOffsets): Promise<void> {
  const committed = tx.commitOffsets(offsets);
  let strideBytes = 0;
  for (const { records } of parcels) {
    for (const record of records) {
      tx.send(record, leaveToTransaction);
      strideBytes += record.sizeBytes;
      if (strideBytes < STRIDE_BYTES) continue;
      strideBytes = 0;
      await tx.ready();
    }
  }
  await committed;
}

/** A send that fails aborts its transaction, which reports it. */
function leaveToTransaction(): void {}

/** It starts with as much of the group's name as fits, so that an ACL on that prefix covers it. */
function idFor(group: string, suffix: string): string {
  const { read } = new TextEncoder().encodeInto(group, new Uint8Array(MAX_ID_BYTES - suffix.length));
  return group.slice(0, read) + suffix;
}
