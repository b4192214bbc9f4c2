import { checkValue, is, type Router, routeOf } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { TopicRecord } from '@tailrace/producer';
import { BatchBuilder, RecordDraft } from '@tailrace/records';
import { encodeField, type RecordSerdes } from '@tailrace/serde';
import type { CapturedRecord } from '../group/parcel.js';
import { Captured, Slab } from './captured.js';
import type { Lane } from './lane.js';

const PARTITION_RULE = is.integer(0);

/**
 * Copies and checks what is to be sent. A transaction carries the output of many records and fails as a whole, so what
 * is wrong with one must be found while it can still count against that record.
 */
export class Outputs {
  readonly #router: Router;
  readonly #timeoutMs: number;
  readonly #draft = new RecordDraft();
  readonly #slabs = new WeakMap<Lane, Slab>();

  constructor(router: Router, retryTimeoutMs: number) {
    this.#router = router;
    this.#timeoutMs = retryTimeoutMs;
  }

  /** Throws `INVALID_ARGUMENT`. */
  capture(
    lane: Lane,
    record: TopicRecord<unknown, unknown>,
    serde?: RecordSerdes<unknown, unknown>,
  ): CapturedRecord {
    checkValue('A record', record, is.object);
    const { topic, partition, headers, timestamp } = record;
    checkValue("A record's topic", topic, is.text);
    if (partition !== undefined) checkValue("A record's partition", partition, PARTITION_RULE);
    if (record.expectedOffset !== undefined)
      throw new TailraceError('INVALID_ARGUMENT', 'What a handler sends cannot have an expectedOffset.');
    const key = encodeField('key', record.key, serde?.key);
    const value = encodeField('value', record.value, serde?.value);
    this.#draft.load(key, value, headers, timestamp ?? 0);
    return new Captured(this.#slabOf(lane), record, key, value, BatchBuilder.sizeOfOne(this.#draft));
  }

  /** Throws unless their topics would take the records. Given a promise, await that look-up and ask again. */
  check(
    records: readonly CapturedRecord[],
    attempt: { readonly signal: AbortSignal },
  ): Promise<unknown> | undefined {
    for (const record of records) {
      const routes = this.#router.cachedTopic(record.topic);
      if (!routes || (record.partition ?? 0) >= routes.partitions.length)
        return this.#lookUp(record, attempt.signal);
      if (record.sizeBytes > routes.maxMessageBytes) {
        throw new TailraceError(
          'RECORD_TOO_LARGE',
          `A record takes ${record.sizeBytes} bytes as a batch, which is more than the max.message.bytes of topic ` +
            `${record.topic} (${routes.maxMessageBytes}). Raise the limit or send less.`,
        );
      }
      if (routes.isCompacted && record.key === null) {
        throw new TailraceError(
          'INVALID_ARGUMENT',
          `A record has no key, and ${record.topic} is compacted (cleanup.policy). Give every record a key.`,
        );
      }
    }
    return undefined;
  }

  #slabOf(lane: Lane): Slab {
    let slab = this.#slabs.get(lane);
    if (!slab) {
      slab = new Slab();
      this.#slabs.set(lane, slab);
    }
    return slab;
  }

  #lookUp({ topic, partition = 0 }: CapturedRecord, signal: AbortSignal): Promise<unknown> {
    const router = this.#router;
    return router.retry({ timeoutMs: this.#timeoutMs, signal }, async () =>
      routeOf(await router.refreshTopic(topic, partition + 1), partition),
    );
  }
}
