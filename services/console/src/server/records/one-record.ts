import type { ConsumerRecord } from '@tailrace/consumer';
import { TailraceError } from '@tailrace/errors';
import type { Session } from '../session.js';
import { Readings } from './readings.js';

interface Place {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
}

/** It reads past open transactions, so that a record can be shown as soon as it has been sent. */
export function readRecord(session: Session, at: Place, signal: AbortSignal): Promise<ConsumerRecord> {
  const { topic, partition, offset } = at;
  const missing = (why: string) =>
    new TailraceError(
      'OFFSET_OUT_OF_RANGE',
      `${topic}/${partition} has no record at offset ${offset}. ${why}`,
    );
  return session
    .part(Readings)
    .use({ topic, partitions: [partition], isolation: 'uncommitted' }, async (consumer) => {
      await consumer.seek(at, 'latest', { signal });
      if (offset >= (await consumer.position(at, { signal }))) throw missing('It has not been written yet.');
      await consumer.seek(at, { offset }, { signal });
      for await (const record of consumer.records({ until: [{ ...at, offset: offset + 1 }], signal }))
        return record;
      throw missing("Retention or compaction has removed it, or a transaction's marker is there.");
    });
}
