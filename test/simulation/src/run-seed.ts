import { setImmediate } from 'node:timers/promises';
import { Workload, type WorkloadCounts } from '@tailrace/checker';
import type { ErrorCode } from '@tailrace/errors';
import { awaitFullHealth, compareReplicas } from './checks/settled.js';
import { SideTopic } from './checks/side-topic.js';
import { Cluster, TOPIC } from './cluster/cluster.js';
import { insist } from './cluster/operator.js';
import { wreakHavoc } from './faults/nemesis.js';
import { Stage } from './faults/stage.js';
import { type Output, World } from './world.js';

/** Longer than TCP's keep-alive and a client's request timeout together, which a power cut can make a client wait for. */
const PROGRESS_TIMEOUT_MS = 90_000;

export interface SeedResult extends WorkloadCounts {
  readonly traceHash: string;
  readonly simulatedMs: number;
}

/** Runs a cluster through one seed's faults. Rejects if it breaks a promise. Only one may run at a time. */
export async function runSeed(seed: number, output: Output = {}): Promise<SeedResult> {
  const world = new World(seed, output);
  // It would end a real process.
  process.on('unhandledRejection', world.fail);
  try {
    const counts = await world.simulation.run(Promise.race([world.failure, play(world)]));
    await Promise.race([world.failure, setImmediate()]);
    return { ...counts, traceHash: world.simulation.traceHash, simulatedMs: world.clock.monotonic() };
  } finally {
    await setImmediate();
    process.off('unhandledRejection', world.fail);
  }
}

async function play(world: World): Promise<WorkloadCounts> {
  const cluster = new Cluster(world);
  await createTopic(cluster);
  const clientErrors = new Set<ErrorCode>();
  const workload = startWorkload(cluster, clientErrors);
  workload.failure.catch(world.fail);
  const sideTopic = new SideTopic(cluster);
  await cluster.moments.next('acknowledgement', PROGRESS_TIMEOUT_MS);

  await wreakHavoc(new Stage(cluster, workload, sideTopic, clientErrors));

  const endOffsets = await workload.finish(PROGRESS_TIMEOUT_MS);
  await sideTopic.check();
  await awaitFullHealth(cluster);
  await compareReplicas(cluster, endOffsets);
  return workload.counts;
}

async function createTopic(cluster: Cluster): Promise<void> {
  const { partitions, replicas, segmentBytes } = cluster.world.plan;
  const config = { 'segment.bytes': String(segmentBytes) };
  const request = { name: TOPIC, partitions, replicas, config, ifNotExists: true, requestId: '' };
  await insist(cluster, 'create the topic', () => cluster.admin.createTopic(request), ['NOT_ENOUGH_BROKERS']);
  await awaitFullHealth(cluster);
}

function startWorkload(cluster: Cluster, clientErrors: ReadonlySet<ErrorCode>): Workload {
  const { world, metadata, durability, moments } = cluster;
  const { partitions, maxValueBytes, deliveryTimeoutMs } = world.plan;
  return new Workload({
    platform: () => cluster.clientProcess(),
    brokers: cluster.brokerAddresses,
    topic: TOPIC,
    partitions,
    producers: 3,
    consumers: 2,
    burstRecords: 6,
    pauseMs: 250,
    maxValueBytes,
    maxPendingRecords: 60,
    observeIntervalMs: 200,
    clientOptions: { requestTimeoutMs: world.pick([2000, 30_000]), metadataRefreshMs: 10_000 },
    producerOptions: {
      deliveryTimeoutMs,
      batchBytes: world.pick([512, 8192]),
      maxInFlight: world.pick([1, 5, 20]),
    },
    explains: ({ code }) => clientErrors.has(code),
    onAcknowledged({ partition, offset }, value) {
      const state = metadata.partitions[partition];
      if (state) durability.acknowledged(state, offset, value);
      moments.happen('acknowledgement');
    },
  });
}
