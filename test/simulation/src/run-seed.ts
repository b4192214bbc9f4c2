import { setImmediate } from 'node:timers/promises';
import {
  type DriverOptions,
  type GroupCounts,
  type RaceCounts,
  type TransferCounts,
  Workload,
  type WorkloadCounts,
} from '@tailrace/checker';
import type { ErrorCode } from '@tailrace/errors';
import { GROUPS_TOPIC } from '@tailrace/rpc';
import { COMPACTED_TOPIC, startCompactedTopic } from './checks/compacted-topic.js';
import { startRace } from './checks/conditional-append.js';
import { Group } from './checks/group.js';
import {
  awaitFullHealth,
  compareCompactedReplicas,
  compareReplicas,
  locate,
  stopCluster,
} from './checks/settled.js';
import { SideTopic } from './checks/side-topic.js';
import { Transfers } from './checks/transfers.js';
import { Cluster, TOPIC } from './cluster/cluster.js';
import { createTopic } from './cluster/operator.js';
import { wreakHavoc } from './faults/nemesis.js';
import { Stage } from './faults/stage.js';
import { type Output, World } from './world.js';

/** Longer than TCP's keep-alive and a client's request timeout together, which a power cut can make a client wait for. */
const PROGRESS_TIMEOUT_MS = 90_000;

interface Counts extends WorkloadCounts, Partial<GroupCounts> {
  /** Records that compaction had removed by the end: of the compacted topic, and of the internal one. */
  readonly compacted?: number;
  readonly groupRecordsCompacted?: number;
  readonly transfers?: TransferCounts;
  readonly bids?: RaceCounts;
}

export interface SeedResult extends Counts {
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

async function play(world: World): Promise<Counts> {
  const { plan } = world;
  const cluster = new Cluster(world);
  await createTopic(cluster, TOPIC, plan.partitions, { 'segment.bytes': String(plan.segmentBytes) });
  await awaitFullHealth(cluster);
  const clientErrors = new Set<ErrorCode>();
  const clients: DriverOptions = {
    platform: () => cluster.clientProcess(),
    brokers: cluster.brokerAddresses,
    clientOptions: { requestTimeoutMs: world.pick([2000, 30_000]), metadataRefreshMs: 10_000 },
    explains: ({ code }) => clientErrors.has(code),
  };
  const group = plan.group && (await Group.start(cluster, plan.group, clients));
  const compacted = plan.hasCompactedTopic ? await startCompactedTopic(cluster, clients) : undefined;
  const bank = plan.bank && (await Transfers.start(cluster, plan.bank, clients));
  const race = plan.racers > 0 ? await startRace(cluster, plan.racers, clients) : undefined;
  const workload = startWorkload(cluster, clients);
  workload.failure.catch(world.fail);
  const sideTopic = new SideTopic(cluster);
  await cluster.moments.next('acknowledgement', PROGRESS_TIMEOUT_MS);

  await wreakHavoc(new Stage(cluster, workload, sideTopic, clientErrors), group);

  const [endOffsets, groupPartition, transfers, bids] = await Promise.all([
    workload.finish(PROGRESS_TIMEOUT_MS),
    group?.finish(PROGRESS_TIMEOUT_MS),
    bank?.finish(PROGRESS_TIMEOUT_MS),
    race?.finish(PROGRESS_TIMEOUT_MS),
    compacted?.finish(PROGRESS_TIMEOUT_MS),
  ]);
  await sideTopic.check();
  await awaitFullHealth(cluster);
  const groupLog =
    groupPartition === undefined ? undefined : await locate(cluster, GROUPS_TOPIC, groupPartition);
  const compactedLog = compacted && (await locate(cluster, COMPACTED_TOPIC, 0));
  await stopCluster(cluster);
  await compareReplicas(cluster, endOffsets);
  return {
    ...workload.counts,
    ...group?.workload.counts,
    ...(transfers && { transfers }),
    ...(bids && { bids }),
    ...(groupLog && { groupRecordsCompacted: await compareCompactedReplicas(cluster, groupLog) }),
    ...(compactedLog && {
      compacted: await compareCompactedReplicas(cluster, compactedLog, compacted.history),
    }),
  };
}

function startWorkload(cluster: Cluster, clients: DriverOptions): Workload {
  const { world, metadata, durability, moments } = cluster;
  const { partitions, maxValueBytes, deliveryTimeoutMs } = world.plan;
  return new Workload({
    ...clients,
    topic: TOPIC,
    partitions,
    burstRecords: 6,
    pauseMs: world.plan.bank ? 1000 : 250,
    maxValueBytes,
    maxPendingRecords: 60,
    observeIntervalMs: 200,
    producerOptions: {
      deliveryTimeoutMs,
      batchBytes: world.pick([512, 8192]),
      maxInFlight: world.pick([1, 5, 20]),
    },
    onAcknowledged({ partition, offset }, value) {
      const state = metadata.partitions[partition];
      if (state) durability.acknowledged(state, offset, value);
      moments.happen('acknowledgement');
    },
  });
}
