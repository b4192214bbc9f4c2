import type { TailraceError } from '@tailrace/errors';
import { BodyReader, BodyWriter } from './body.js';
import { violation } from './frame.js';

const ACKS = ['none', 'leader', 'all'] as const;
export type Acks = (typeof ACKS)[number];

/** What a request takes besides its entries, and what an entry takes besides its batch. */
export const PRODUCE_OVERHEAD_BYTES = 5;
export const PRODUCE_ENTRY_OVERHEAD_BYTES = 28;

export interface ProduceEntry {
  readonly topicId: string;
  readonly partition: number;
  readonly leaderEpoch: number;
  /** Exactly one batch. A partition may have several entries, which are appended in order. */
  readonly batch: Buffer;
}

export interface ProduceRequest {
  /**
   * When the reply is sent: `all` once the batches are committed, `leader` once the leader has synced them, and
   * `none` as soon as the leader has taken or refused them.
   */
  readonly acks: Acks;
  readonly entries: readonly ProduceEntry[];
}

/** One for each entry, in order. */
export interface ProduceResult {
  /** -1 with an error. */
  readonly baseOffset: number;
  readonly error: TailraceError | undefined;
}

/**
 *   uint8 acks: 0 none, 1 leader, 2 all
 *   list of: 16 bytes topic id, uint32 partition, int32 leader epoch, uint32 batch size
 *   the batches, in the same order
 */
export function encodeProduceRequest({ acks, entries }: ProduceRequest): Buffer[] {
  const writer = new BodyWriter(PRODUCE_OVERHEAD_BYTES + entries.length * PRODUCE_ENTRY_OVERHEAD_BYTES);
  writer.uint8(ACKS.indexOf(acks));
  writer.list(entries, (entry) => {
    writer.id(entry.topicId);
    writer.uint32(entry.partition);
    writer.int32(entry.leaderEpoch);
    writer.uint32(entry.batch.length);
  });
  return [writer.finish(), ...entries.map((entry) => entry.batch)];
}

/** The batches are views of `body`. */
export function decodeProduceRequest(body: Buffer): ProduceRequest {
  const reader = new BodyReader(body);
  const acks = ACKS[reader.uint8()];
  if (!acks) throw violation('a produce request has an unknown acks value');
  const table = reader.list(() => ({
    topicId: reader.id(),
    partition: reader.uint32(),
    leaderEpoch: reader.int32(),
    sizeBytes: reader.uint32(),
  }));
  const entries = table.map(({ topicId, partition, leaderEpoch, sizeBytes }) => ({
    topicId,
    partition,
    leaderEpoch,
    batch: reader.bytes(sizeBytes),
  }));
  reader.expectEnd();
  return { acks, entries };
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
