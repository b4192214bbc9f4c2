import { Consumer, type SeekTarget } from '@tailrace/consumer';
import { type PrintFormat, recordPrinter } from '../lines/record-printer.js';
import { shutdownSignal } from '../signals.js';
import { write } from '../terminal/output.js';

export interface ConsumeFlags extends PrintFormat {
  brokers: string[];
  from: SeekTarget;
  partition?: number;
  untilEnd?: boolean;
  max?: number;
}

export async function consume(topic: string, flags: ConsumeFlags): Promise<void> {
  const { brokers, from, partition, untilEnd, max = Infinity } = flags;
  const partitions = partition === undefined ? undefined : [partition];
  const consumer = new Consumer({ brokers, topics: [{ topic, partitions }], from });
  const printer = recordPrinter(flags, process.stdout.isTTY);
  const signal = shutdownSignal();
  try {
    let left = max;
    for await (const batch of consumer.batches({ untilEnd, signal })) {
      await write(printer(batch.length > left ? batch.slice(0, left) : batch));
      left -= batch.length;
      if (left <= 0) break;
    }
  } catch (error) {
    // With no end to reach, a signal is the normal way to stop.
    if (error !== signal.reason || untilEnd || max < Infinity) throw error;
  } finally {
    await consumer.close();
  }
}
