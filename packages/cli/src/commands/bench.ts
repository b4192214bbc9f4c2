import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { messageOf } from '@tailrace/errors';
import { randomId } from '@tailrace/platform';
import { nodeClock, nodeRandom } from '@tailrace/platform/node';
import { type Compression, Producer } from '@tailrace/producer';
import { measureLatency } from '../bench/latency.js';
import { samplePayloads } from '../bench/payloads.js';
import { type BenchResult, formatResult, type Throughput } from '../bench/report.js';
import type { BenchRun } from '../bench/run.js';
import { consumeAll, produceAll } from '../bench/throughput.js';
import { shutdownSignal } from '../signals.js';
import { formatNumber } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';

export interface BenchFlags {
  brokers: string[];
  admin?: string[];
  volume: number;
  recordSize: number;
  partitions: number;
  replicas?: number;
  compression: Compression;
  rate: number;
  duration: number;
  json?: boolean;
}

export async function bench(flags: BenchFlags): Promise<void> {
  const { brokers, partitions, replicas } = flags;
  const interrupted = shutdownSignal();
  const name = `tailrace-bench-${randomId(nodeRandom).slice(0, 8)}`;
  const admin = new Admin({ brokers, admin: flags.admin });
  try {
    // Not abortable: the topic might be made all the same, and then stay.
    await admin.createTopic({ name, partitions, replicas });
    try {
      note(`Measuring on the topic ${name}.`);
      const result = await withClients(name, flags, interrupted, (run) => measure(run, flags));
      await (flags.json ? printJson(result) : print(formatResult(result)));
    } finally {
      await admin
        .deleteTopic(name)
        .catch((error) => note(`warning: ${name} was not removed. ${messageOf(error)}`));
    }
  } finally {
    await admin.close();
  }
}

async function withClients<T>(
  topic: string,
  { brokers, compression, recordSize }: BenchFlags,
  interrupted: AbortSignal,
  use: (run: BenchRun) => Promise<T>,
): Promise<T> {
  const failed = new AbortController();
  const signal = AbortSignal.any([interrupted, failed.signal]);
  const producer = new Producer({ brokers, compression });
  const consumer = new Consumer({ brokers, topics: [topic] });
  const payloads = samplePayloads(nodeRandom, recordSize);
  try {
    return await use({
      topic,
      producer,
      consumer,
      payloads,
      clock: nodeClock,
      signal,
      fail: (error) => failed.abort(error),
      done: 0,
    });
  } finally {
    await Promise.allSettled([producer.close({ signal: AbortSignal.abort() }), consumer.close()]);
  }
}

async function measure(run: BenchRun, flags: BenchFlags): Promise<BenchResult> {
  const { volume, recordSize: recordBytes, partitions, compression, rate, duration } = flags;
  const records = Math.ceil(volume / recordBytes);
  const samples = Math.ceil((rate * duration) / 1000);

  const phase = <T>(name: string, total: number, work: () => Promise<T>) => {
    run.done = 0;
    return withProgress(() => `${name}: ${formatNumber(run.done)} of ${formatNumber(total)} records`, work());
  };
  const timed = async (name: string, work: () => Promise<void>): Promise<Throughput> => {
    const startMs = run.clock.monotonic();
    await phase(name, records, work);
    const seconds = (run.clock.monotonic() - startMs) / 1000;
    return {
      seconds,
      recordsPerSecond: records / seconds,
      bytesPerSecond: (records * recordBytes) / seconds,
    };
  };

  const produce = await timed('Producing', () => produceAll(run, records, recordBytes));
  const consume = await timed('Consuming', () => consumeAll(run, records));
  const latency = await phase('Measuring latency', samples, () => measureLatency(run, samples, rate));
  return {
    records,
    recordBytes,
    partitions,
    compression,
    produce,
    consume,
    latency: { recordsPerSecond: rate, ...latency },
  };
}
