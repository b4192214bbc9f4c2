import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Admin } from '@tailrace/admin';
import { Producer } from '@tailrace/producer';
import { Command } from 'commander';
import { runCommand } from '../harness/command.js';
import { peakRssBytes, rssBytes } from '../harness/counters.js';
import { Lab } from '../harness/lab.js';
import { addressOf } from '../harness/ports.js';
import { dataOption } from '../options.js';
import { deployBroker } from './broker.js';
import type { Reach } from './clients.js';
import type { CrowdOrder, CrowdSetup } from './crowd.js';
import { behaveWell, type Experience } from './good-client.js';
import { PROTOCOLS, type Topic } from './requests.js';

const KIB = 1024;
const MIB = 2 ** 20;
const BUDGET_BYTES = 256 * MIB;
const SYNC_DELAY_MS = 100;
const OVERLOAD_FACTOR = 10;
const IDLE_CONNECTIONS = 5000;
const CALM_SECONDS = 3;
const OVERLOAD_SECONDS = 20;
/** When good clients connect, counted from the start of the overload. They stay to its end. */
const ARRIVAL_SECONDS = { early: -2, late: 7 };
/** What a good client may take under overload. With no other load, its p99 is about 0.3 s. */
const MAX_P99_SECONDS = 1.5;
const MAX_JOIN_SECONDS = 5;
const GIVE_UP_MS = 30_000;
const PARTITIONS = 8;
/** What docs/limits.md says that a shard takes beside its budget. */
const FIXED_BYTES = { tails: 160 * MIB, garbage: 128 * MIB, connection: 16 * KIB, tlsConnection: 96 * KIB };

interface Options {
  readonly tls?: boolean;
  readonly data: string;
}

const mebibytes = (bytes: number) => `${Math.round(bytes / MIB)} MiB`;
const milliseconds = (seconds: number) => `${Math.round(seconds * 1000)} ms`;

function describe({ topic, joinSeconds, latencies }: Experience): string {
  const { p50Seconds, p99Seconds, maxSeconds } = latencies;
  const [p50, p99, most, join] = [p50Seconds, p99Seconds, maxSeconds, joinSeconds].map(milliseconds);
  return `${topic.padEnd(16)}p50 ${p50}, p99 ${p99}, most ${most}, after ${join} to join`;
}

function troublesOf({ topic, joinSeconds, latencies, complaints }: Experience): string[] {
  return [
    ...complaints.map((complaint) => `met trouble: ${complaint}`),
    ...(latencies.p99Seconds <= MAX_P99_SECONDS ? [] : [`had a p99 of over ${MAX_P99_SECONDS} s.`]),
    ...(joinSeconds <= MAX_JOIN_SECONDS ? [] : [`took over ${MAX_JOIN_SECONDS} s to join.`]),
  ].map((trouble) => `The good client ${topic} ${trouble}`);
}

async function createTopics(reach: Reach): Promise<{ flooded: Topic; stored: Topic }> {
  await using admin = new Admin(reach);
  const create = async (name: string, partitions: number, config = {}): Promise<Topic> => {
    await admin.createTopic({ name, partitions, replicas: 1, config });
    const topic = await admin.describeTopic(name);
    return { name, id: topic.id, leaderEpochs: topic.partitions.map(({ leaderEpoch }) => leaderEpoch) };
  };
  for (const phase of ['calm', ...Object.keys(ARRIVAL_SECONDS)])
    for (const protocol of PROTOCOLS) await create(`${phase}-${protocol}`, 1);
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

  const visit = (phase: string, seconds: number) => {
    const visits = PROTOCOLS.map((protocol) =>
      behaveWell(reach, { protocol, topic: `${phase}-${protocol}`, seconds }),
    );
    return lab.wait(`the ${phase} good clients`, Promise.all(visits), seconds * 1000 + GIVE_UP_MS);
  };

  const calm = await visit('calm', CALM_SECONDS);
  const beforeIdleBytes = await rssBytes(broker.pid);
  await ask({ kind: 'idle', count: IDLE_CONNECTIONS });
  const idleBytes = ((await rssBytes(broker.pid)) - beforeIdleBytes) / IDLE_CONNECTIONS;
  const capacity = await ask({ kind: 'measure', seconds: CALM_SECONDS });
  const offered = capacity * OVERLOAD_FACTOR;
  const until = (seconds: number) => lab.sleep(seconds - ARRIVAL_SECONDS.early);
  const [taken, ...overloaded] = await Promise.all([
    until(0).then(() => ask({ kind: 'overload', seconds: OVERLOAD_SECONDS, bytesPerSecond: offered })),
    ...Object.entries(ARRIVAL_SECONDS).map(([phase, seconds]) =>
      until(seconds).then(() => visit(phase, OVERLOAD_SECONDS - seconds)),
    ),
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
      ...[...calm, ...overloaded.flat()].map(describe),
    ].join('\n'),
  );
  const failures = [
    ...overloaded.flat().flatMap(troublesOf),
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
// After a failure, the good clients would go on looking for their broker.
process.exit();
