import type { TailraceError } from '@tailrace/errors';
import { BodyReader, BodyWriter } from './body.js';
import { violation } from './frame.js';

const ACKS = ['none', 'leader', 'all'] as const;
export type Acks = (typeof ACKS)[number];

/** What a request takes besides its entries and transactional id, and what an entry takes besides its batch. */
export const PRODUCE_OVERHEAD_BYTES = 9;
export const PRODUCE_ENTRY_OVERHEAD_BYTES = 36;

export interface ProduceEntry {
  readonly topicId: string;
  readonly partition: number;
  readonly leaderEpoch: number;
  /** Exactly one batch. A partition may have several entries, which are appended in order. */
  readonly batch: Buffer;
  /** The batch is appended only if the partition ends here. Otherwise it fails with `OFFSET_CONFLICT`. */
  readonly expectedOffset?: number | undefined;
}

export interface ProduceRequest {
  /**
   * When the reply is sent: `all` once the batches are committed, `leader` once the leader has synced them, and
   * `none` as soon as the leader has taken or refused them.
   */
  readonly acks: Acks;
  /** Required by batches that are part of a transaction. */
  readonly transactionalId?: string | undefined;
  readonly entries: readonly ProduceEntry[];
}

/** One for each entry, in order. */
export interface ProduceResult {
  /** With `OFFSET_CONFLICT`, the partition's committed end. With any other error, -1. */
  readonly baseOffset: number;
  readonly error: TailraceError | undefined;
}

/**
 *   uint8 acks: 0 none, 1 leader, 2 all
 *   text transactional id, empty for none
 *   list of: 16 bytes topic id, uint32 partition, int32 leader epoch, int64 expected offset or -1, uint32 batch size
 *   the batches, in the same order
 */
export function encodeProduceRequest({ acks, transactionalId = '', entries }: ProduceRequest): Buffer[] {
  const writer = new BodyWriter(
    PRODUCE_OVERHEAD_BYTES + transactionalId.length + entries.length * PRODUCE_ENTRY_OVERHEAD_BYTES,
  );
  writer.uint8(ACKS.indexOf(acks));
  writer.text(transactionalId);
  writer.list(entries, (entry) => {
    writer.id(entry.topicId);
    writer.uint32(entry.partition);
    writer.int32(entry.leaderEpoch);
    writer.int64(entry.expectedOffset ?? -1);
    writer.uint32(entry.batch.length);
  });
  return [writer.finish(), ...entries.map((entry) => entry.batch)];
}

/** The batches are views of `body`. */
export function decodeProduceRequest(body: Buffer): ProduceRequest {
  const reader = new BodyReader(body);
  const acks = ACKS[reader.uint8()];
  if (!acks) throw violation('a produce request has an unknown acks value');
  const transactionalId = reader.text() || undefined;
  const table = reader.list(() => ({
    topicId: reader.id(),
    partition: reader.uint32(),
    leaderEpoch: reader.int32(),
    expectedOffset: reader.int64(),
    sizeBytes: reader.uint32(),
  }));
  const entries = table.map(({ topicId, partition, leaderEpoch, expectedOffset, sizeBytes }) => ({
    topicId,
    partition,
    leaderEpoch,
    batch: reader.bytes(sizeBytes),
    expectedOffset: expectedOffset < 0 ? undefined : expectedOffset,
  }));
  reader.expectEnd();
  return { acks, transactionalId, entries };
}

/** A list of: int64 base offset, error. */
export function encodeProduceReply(results: readonly ProduceResult[]): Buffer {
  const writer = new BodyWriter(4 + results.length * 12);
  writer.list(results, (result) => {
    writer.int64(result.baseOffset);
    writer.error(result.error);
  });
  return writer.finish();
}

export function decodeProduceReply(body: Buffer): ProduceResult[] {
  const reader = new BodyReader(body);
  const results = reader.list(() => ({ baseOffset: reader.int64(), error: reader.error() }));
  reader.expectEnd();
  return results;
}
