import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Admin } from '@tailrace/admin';
import { Producer } from '@tailrace/producer';
import { Command } from 'commander';
import type { Percentiles } from '../drivers/commands.js';
import { runCommand } from '../harness/command.js';
import { peakRssBytes, rssBytes } from '../harness/counters.js';
import { Lab } from '../harness/lab.js';
import { addressOf } from '../harness/ports.js';
import { dataOption } from '../options.js';
import { deployBroker } from './broker.js';
import type { CrowdOrder, CrowdSetup } from './crowd.js';
import { behaveWell, type Reach } from './good-client.js';
import type { Topic } from './requests.js';

const KIB = 1024;
const MIB = 2 ** 20;
const BUDGET_BYTES = 256 * MIB;
const SYNC_DELAY_MS = 100;
const OVERLOAD_FACTOR = 10;
const IDLE_CONNECTIONS = 5000;
const CALM_SECONDS = 3;
const OVERLOAD_SECONDS = 20;
/** The good client is at work when the overload begins. */
const HEAD_START_SECONDS = 2;
const PARTITIONS = 8;
/** What docs/limits.md says that a shard takes beside its budget. */
const FIXED_BYTES = { tails: 160 * MIB, garbage: 128 * MIB, connection: 16 * KIB, tlsConnection: 96 * KIB };

interface Options {
  readonly tls?: boolean;
  readonly data: string;
}

const mebibytes = (bytes: number) => `${Math.round(bytes / MIB)} MiB`;
const describe = ({ p50Seconds, p99Seconds, maxSeconds }: Percentiles) =>
  `p50 ${Math.round(p50Seconds * 1000)} ms, p99 ${Math.round(p99Seconds * 1000)} ms, most ${Math.round(maxSeconds * 1000)} ms`;

async function createTopics(reach: Reach): Promise<{ flooded: Topic; stored: Topic }> {
  await using admin = new Admin(reach);
  const create = async (name: string, partitions: number, config = {}): Promise<Topic> => {
    await admin.createTopic({ name, partitions, replicas: 1, config });
    const topic = await admin.describeTopic(name);
    return { name, id: topic.id, leaderEpochs: topic.partitions.map(({ leaderEpoch }) => leaderEpoch) };
  };
  await create('calm', 1);
  await create('overloaded', 1);
  const flooded = await create('flooded', PARTITIONS, {
    'retention.bytes': '32MiB',
    'segment.bytes': '32MiB',
  });
  const stored = await create('stored', PARTITIONS);
  await using producer = new Producer({ ...reach, compression: 'none' });
  const value = randomBytes(16 * KIB);
  await producer.sendMany(
    'stored',
    Array.from({ length: 3000 }, (_, index) => ({ key: `${index}`, value })),
  );
  return { flooded, stored };
}

async function check({ tls = false, data }: Options, signal: AbortSignal): Promise<void> {
  await using lab = await Lab.open(data, signal);
  const terms = { budgetBytes: BUDGET_BYTES, syncDelayMs: SYNC_DELAY_MS, tls };
  const { broker, port, ca, log } = await deployBroker(lab, terms);
  const startBytes = await rssBytes(broker.pid);
  const reach: Reach = { brokers: addressOf(port), tls: ca === undefined ? undefined : { ca } };
  const setup: CrowdSetup = { port, ca, ...(await lab.wait('the topics', createTopics(reach))) };
  const crowd = new Worker(new URL('./crowd.js', import.meta.url), { workerData: setup });
  await using _ = { [Symbol.asyncDispose]: async () => void (await crowd.terminate()) };
  const ask = async (order: CrowdOrder): Promise<number> => {
    crowd.postMessage(order);
    return (await lab.wait('the crowd', once(crowd, 'message')))[0];
  };

  const calm = await lab.wait('the good client', behaveWell(reach, 'calm', CALM_SECONDS));
  const beforeIdleBytes = await rssBytes(broker.pid);
  await ask({ kind: 'idle', count: IDLE_CONNECTIONS });
  const idleBytes = ((await rssBytes(broker.pid)) - beforeIdleBytes) / IDLE_CONNECTIONS;
  const capacity = await ask({ kind: 'measure', seconds: CALM_SECONDS });
  const offered = capacity * OVERLOAD_FACTOR;
  const goodSeconds = HEAD_START_SECONDS + OVERLOAD_SECONDS;
  const [taken, overloaded] = await Promise.all([
    lab
      .sleep(HEAD_START_SECONDS)
      .then(() => ask({ kind: 'overload', seconds: OVERLOAD_SECONDS, bytesPerSecond: offered })),
    lab.wait('the good client', behaveWell(reach, 'overloaded', goodSeconds), goodSeconds * 4000),
  ]);
  const idleLeft = await ask({ kind: 'count' });
  const peakBytes = await peakRssBytes(broker.pid);
  await broker.stop('SIGTERM');

  const connectionBytes = IDLE_CONNECTIONS * (tls ? FIXED_BYTES.tlsConnection : FIXED_BYTES.connection);
  const allowedBytes = startBytes + BUDGET_BYTES + FIXED_BYTES.tails + FIXED_BYTES.garbage + connectionBytes;
  console.log(
    [
      `Load            ${mebibytes(offered)}/s offered, ${mebibytes(taken)}/s taken; alone it takes ${mebibytes(capacity)}/s`,
      `Idle            ${idleLeft} connections, ${(idleBytes / KIB).toFixed(1)} KiB each`,
      `Hogs closed     ${log.evictions}`,
      `Budget's peak   ${mebibytes(log.peakBytes)} of ${mebibytes(BUDGET_BYTES)}`,
      `Peak RSS        ${mebibytes(peakBytes)} of ${mebibytes(allowedBytes)}, from ${mebibytes(startBytes)} at the start`,
      `Good client     ${describe(overloaded.latencies)}; when calm, ${describe(calm.latencies)}`,
    ].join('\n'),
  );
  const failures = [
    ...overloaded.complaints.map((complaint) => `The good client met trouble: ${complaint}`),
    ...(idleLeft === IDLE_CONNECTIONS ? [] : ['Idle connections were closed.']),
    ...(log.peakBytes <= BUDGET_BYTES ? [] : ['The shard went over its budget.']),
    ...(peakBytes <= allowedBytes
      ? []
      : ['The broker took more memory than its budget and its fixed costs.']),
  ];
  if (failures.length > 0) throw new Error(failures.join('\n'));
}

const options = new Command('npm run overload --')
  .description(
    'Check that an overloaded broker keeps to its memory budget, and serves a client that behaves.',
  )
  .option('--tls', 'encrypt every connection')
  .addOption(dataOption())
  .parse()
  .opts<Options>();
await runCommand((signal) => check(options, signal));
