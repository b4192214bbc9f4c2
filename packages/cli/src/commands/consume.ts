import { Consumer, type ConsumerOptions, type SeekTarget } from '@tailrace/consumer';
import { hasCode } from '@tailrace/errors';
import { type PrintFormat, recordPrinter } from '../lines/record-printer.js';
import { type ClientFlags, clientOptionsOf } from '../security/client-options.js';
import { shutdownSignal } from '../signals.js';
import { formatPace, formatRecords } from '../terminal/format.js';
import { note, outputKind, write } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { readerGoneSignal } from '../terminal/reader-gone.js';

export interface ConsumeFlags extends PrintFormat, ClientFlags {
  from: SeekTarget;
  isolation: ConsumerOptions['isolation'];
  group?: string;
  partition?: number;
  untilEnd?: boolean;
  max?: number;
}

export async function consume(topic: string, flags: ConsumeFlags): Promise<void> {
  const { from, isolation, group, partition, untilEnd, max = Infinity } = flags;
  const topics = [partition === undefined ? topic : { topic, partitions: [partition] }];
  const consumer = new Consumer({
    ...clientOptionsOf(flags),
    topics,
    from,
    isolation,
    ...(group && { group, clientId: flags.clientId ?? 'tailrace-consume' }),
  });
  const printer = recordPrinter(flags, process.stdout.isTTY);
  const interrupted = shutdownSignal();
  const signal = AbortSignal.any([interrupted, readerGoneSignal()]);
  let recordCount = 0;
  let sizeBytes = 0;
  const status = (elapsedMs: number) =>
    `Wrote ${formatRecords(recordCount, sizeBytes)} in ${formatPace(sizeBytes, elapsedMs)}`;

  const copy = async () => {
    for await (const batch of consumer.batches({ untilEnd, signal })) {
      const records = recordCount + batch.length > max ? batch.slice(0, max - recordCount) : batch;
      const lines = printer(records);
      await write(lines);
      recordCount += records.length;
      sizeBytes += lines.length;
      if (recordCount < max) continue;
      // A group commits a batch when the next is asked for, which this one's never is.
      if (group) await consumer.commit(records);
      break;
    }
  };
  try {
    await (outputKind() === 'file' ? withProgress(status, copy) : copy());
  } catch (error) {
    if (group && hasCode(error, 'OFFSET_LOST'))
      note(`--from does not move a commit. "tailrace group reset ${group}" does.`);
    // With no end to reach, a signal is the normal way to stop.
    if (error !== interrupted.reason || untilEnd || max < Infinity) throw error;
  } finally {
    await consumer.close();
  }
}
