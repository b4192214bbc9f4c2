import { Consumer, type ConsumerOptions, type SeekTarget } from '@tailrace/consumer';
import { hasCode } from '@tailrace/errors';
import { type PrintFormat, recordPrinter } from '../lines/record-printer.js';
import { type ClientFlags, clientOptionsOf } from '../security/client-options.js';
import { shutdownSignal } from '../signals.js';
import { note, write } from '../terminal/output.js';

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
  const signal = shutdownSignal();
  try {
    let left = max;
    for await (const batch of consumer.batches({ untilEnd, signal })) {
      const records = batch.length > left ? batch.slice(0, left) : batch;
      await write(printer(records));
      left -= records.length;
      if (left > 0) continue;
      // A group commits a batch when the next is asked for, which this one's never is.
      if (group) await consumer.commit(records);
      break;
    }
  } catch (error) {
    if (group && hasCode(error, 'OFFSET_LOST'))
      note(`--from does not move a commit. "tailrace group reset ${group}" does.`);
    // With no end to reach, a signal is the normal way to stop.
    if (error !== signal.reason || untilEnd || max < Infinity) throw error;
  } finally {
    await consumer.close();
  }
}
