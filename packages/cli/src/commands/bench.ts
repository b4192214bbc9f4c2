import type { Admin, TopicSummary } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { messageOf } from '@tailrace/errors';
import { randomId } from '@tailrace/platform';
import { nodeClock, nodeRandom } from '@tailrace/platform/node';
import { type Compression, Producer } from '@tailrace/producer';
import { SteadyLoad } from '../bench/latency.js';
import { measureLive } from '../bench/live.js';
import { samplePayloads } from '../bench/payloads.js';
import { type BenchResult, formatResult } from '../bench/report.js';
import type { BenchRun, Phase } from '../bench/run.js';
import { Consuming, Producing } from '../bench/throughput.js';
import { clientOptionsOf } from '../security/client-options.js';
import { shutdownSignal } from '../signals.js';
import { note, printJson, unlessClosed, write } from '../terminal/output.js';
import { type AdminFlags, withSilentAdmin } from './with-admin.js';

/** A fast cluster would otherwise get more than its disks have room for. */
const MAX_TIMED_VOLUME_BYTES = 2 * 2 ** 30;
/** Room for the largest value, and the batch around it. */
const TOPIC_CONFIG = { 'max.message.bytes': '2MiB' };

export interface BenchFlags extends AdminFlags {
  existingTopic?: string;
  volume?: number;
  recordSize: number;
  partitions: number;
  replicas?: number;
  compression: Compression;
  rate: number;
  duration: number;
}

export async function bench(flags: BenchFlags): Promise<void> {
  const interrupted = shutdownSignal();
  const name = `tailrace-bench-${randomId(nodeRandom).slice(0, 8)}`;
  await withSilentAdmin(flags, (admin) =>
    withTopic(admin, name, flags, async (topic) => {
      note(`Measuring on the topic ${topic.name}.`);
      const result: BenchResult = {
        topic: topic.name,
        recordBytes: flags.recordSize,
        partitions: topic.partitionCount,
        replicas: topic.replicaCount,
        compression: flags.compression,
        ...(await withClients({ name, topic: topic.name }, flags, interrupted, (run) =>
          measure(run, flags, interrupted),
        )),
      };
      const inColour = process.stdout.isTTY && process.stdout.hasColors();
      await (flags.json ? printJson(result) : write(formatResult(result, inColour)).catch(unlessClosed));
      if (result.interrupted) throw interrupted.reason;
    }),
  );
}

/** The topic that the user named, which stays, or else a new one that is removed afterwards. */
async function withTopic(
  admin: Admin,
  name: string,
  { existingTopic, partitions, replicas }: BenchFlags,
  use: (topic: TopicSummary) => Promise<void>,
): Promise<void> {
  if (existingTopic !== undefined) return use(await admin.describeTopic(existingTopic));
  // Not abortable: the topic might be made all the same, and then stay.
  const created = await admin.createTopic({ name, partitions, replicas, config: TOPIC_CONFIG });
  try {
    await use(created);
  } finally {
    await admin
      .deleteTopic(name)
      .catch((error) => note(`warning: ${name} was not removed. ${messageOf(error)}`));
  }
}

async function withClients<T>(
  { name, topic }: Pick<BenchRun, 'name' | 'topic'>,
  flags: BenchFlags,
  interrupted: AbortSignal,
  use: (run: BenchRun) => Promise<T>,
): Promise<T> {
  const { compression, recordSize: recordBytes } = flags;
  const client = clientOptionsOf(flags);
  const failed = new AbortController();
  const producer = new Producer({ ...client, compression, createTopics: false });
  const consumer = new Consumer({ ...client, topics: [topic], from: 'latest' });
  try {
    return await use({
      name,
      topic,
      producer,
      consumer,
      recordBytes,
      payloads: samplePayloads(nodeRandom, recordBytes),
      clock: nodeClock,
      signal: AbortSignal.any([interrupted, failed.signal]),
      fail: (error) => failed.abort(error),
    });
  } finally {
    await Promise.allSettled([producer.close({ signal: AbortSignal.abort() }), consumer.close()]);
  }
}

/** After a signal, it gives what has been measured by then. */
async function measure(run: BenchRun, flags: BenchFlags, interrupted: AbortSignal) {
  const { existingTopic, volume, rate, duration } = flags;
  const resultOf = async <Result>(phase: Phase<Result>) => {
    if (interrupted.aborted) return undefined;
    await measureLive(phase, run.clock).catch(unlessInterrupted);
    return phase.result();
  };
  const unlessInterrupted = (error: unknown) => {
    if (!interrupted.aborted) throw error;
  };

  await run.consumer.positions({ signal: run.signal }).catch(unlessInterrupted);
  const produce = await resultOf(
    new Producing(run, {
      records: Math.ceil((volume ?? MAX_TIMED_VOLUME_BYTES) / run.recordBytes),
      durationMs: volume === undefined ? duration : Infinity,
    }),
  );
  const records = produce?.records ?? 0;
  const consume = await resultOf(new Consuming(run, { records, isShared: existingTopic !== undefined }));
  const latency = await resultOf(new SteadyLoad(run, rate, duration));
  return { interrupted: interrupted.aborted, records, produce, consume, latency };
}
