import { messageOf, TailraceError } from '@tailrace/errors';
import { BatchReader, type PartitionRecord } from '@tailrace/records';
import { locate, readIntactBatches } from '@tailrace/storage';
import type { Leader } from '../core/leader.js';
import type { RecordCodec, State } from './state-log.js';

const READ_BYTES = 2 ** 18;

/**
 * Applies a leader's whole log. What lies above the high watermark may have been acknowledged by an earlier leader, and
 * commits under this one. Nothing is ever skipped: a record that cannot be read fails the replay.
 */
export async function replay<Entry>(
  leader: Leader,
  codec: RecordCodec<Entry>,
  state: State<Entry>,
): Promise<void> {
  const { log } = leader;
  // A key that was read before it was compacted away would otherwise outlive its deletion.
  log.tombstoneHolds++;
  try {
    for (let offset = log.start.offset; offset < log.end.offset && !leader.resignation; ) {
      const { batches, end } = await readFrom(leader, offset);
      for (const batch of batches) {
        const reader = new BatchReader(batch, log.name.topic, log.name.partition);
        for (let record = reader.next(); record; record = reader.next())
          state.apply(decodeRecord(codec, record));
      }
      offset = end.offset;
    }
  } finally {
    log.tombstoneHolds--;
  }
}

async function readFrom(leader: Leader, offset: number) {
  try {
    return await readIntactBatches(leader.log, await locate(leader.log, offset), READ_BYTES);
  } catch (error) {
    throw leader.explainReadFailure(error);
  }
}

/** Every replica has the same bytes here, so this is no reason to give way to another. */
export function decodeRecord<Entry>(codec: RecordCodec<Entry>, record: PartitionRecord): Entry {
  const { topic, partition, offset, key, value } = record;
  try {
    if (!key) throw new Error('it has no key');
    return codec.decode({ key, value });
  } catch (error) {
    throw new TailraceError(
      'CORRUPT_DATA',
      `The record at offset ${offset} of ${topic}/${partition} cannot be decoded: ${messageOf(error)}. ` +
        'If a newer version of Tailrace wrote it, upgrade this broker.',
      { cause: error },
    );
  }
}
