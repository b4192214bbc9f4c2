import { TailraceError } from '@tailrace/errors';
import type { BenchRun } from './run.js';

const SLICE_BYTES = 256 * 1024;

/** Sends records as fast as they are acknowledged. */
export async function produceAll(run: BenchRun, count: number, recordBytes: number): Promise<void> {
  const { topic, producer, payloads, signal } = run;
  const records = payloads.map((value) => ({ value }));
  const sliceLength = Math.ceil(SLICE_BYTES / recordBytes);
  for (let sent = 0; sent < count; ) {
    const start = sent % records.length;
    const slice = records.slice(start, start + Math.min(sliceLength, count - sent));
    producer.sendMany(topic, slice).then(({ length }) => {
      run.done += length;
    }, run.fail);
    sent += slice.length;
    await producer.ready({ signal });
  }
  await producer.flush({ signal });
}

/** Reads back what `produceAll` sent. */
export async function consumeAll(run: BenchRun, count: number): Promise<void> {
  const { consumer, signal } = run;
  for await (const batch of consumer.batches({ untilEnd: true, signal })) run.done += batch.length;
  if (run.done !== count) {
    throw new TailraceError('INTERNAL', `${count} records were acknowledged, but ${run.done} came back.`);
  }
}
