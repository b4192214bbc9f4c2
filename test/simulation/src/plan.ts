import { SeededRandom } from '@tailrace/platform/simulated';
import { DEFAULT_STORAGE_LIMITS, type StorageLimits } from '@tailrace/storage';

const KIB = 1024;

/** The shape of one seed's cluster and load. */
export interface Plan {
  readonly brokers: number;
  readonly controllers: number;
  readonly shards: number;
  readonly partitions: number;
  readonly replicas: number;
  /** The one broker whose disk may be wiped or damaged. With one, the topic always has three replicas or more. */
  readonly victim: number | undefined;
  readonly segmentBytes: number;
  readonly limits: StorageLimits;
  readonly diskLatencyMs: number;
  readonly catchUpBytesPerSecond: number;
  /** The share of calls to the controllers and to the store that are delayed, repeated or lost. */
  readonly flakiness: number;
  readonly faultCount: number;
  readonly faultGapMs: number;
  readonly deliveryTimeoutMs: number;
  readonly maxValueBytes: number;
  readonly group: GroupPlan | undefined;
  readonly hasCompactedTopic: boolean;
  readonly bank: BankPlan | undefined;
  /** Writers that race to append conditionally. */
  readonly racers: number;
}

export interface BankPlan {
  readonly pauseMs: number;
  readonly mishapShare: number;
  readonly accidentShare: number;
}

export interface GroupPlan {
  readonly partitions: number;
  readonly members: number;
  readonly staticShare: number;
  readonly sessionTimeoutMs: number;
}

/** Every third seed has a bank and every fifth a race, so that `--step` can choose them. */
export function makePlan(seed: number, random: SeededRandom): Plan {
  const extras = new SeededRandom(`${seed}/plan`);
  const bank = seed % 3 === 0 ? makeBankPlan(extras) : undefined;
  const brokers = random.pick([3, 3, 3, 4, 4, 5]);
  const victim = random.chance(0.4) ? 1 + random.below(brokers) : undefined;
  const controllers = random.pick([2, 2, 3]);
  const shards = random.pick([1, 1, 2]);
  const partitions = random.pick([1, 2, 3]);
  const replicas = victim ? 3 : random.pick([2, 3, 3, 3, 3]);
  const segmentBytes = random.pick([2, 8, 32]) * KIB;
  return {
    brokers,
    controllers,
    shards,
    partitions,
    replicas,
    victim,
    segmentBytes,
    limits: {
      ...DEFAULT_STORAGE_LIMITS,
      journalFileBytes: 64 * KIB,
      journalFiles: random.pick([4, 8]),
      checkpointAfterFiles: 3,
      checkpointIntervalMs: random.pick([1500, 30_000]),
      bufferBytes: 256 * KIB,
      chunkBytes: 32 * KIB,
      tailBytes: random.pick([2, 16]) * KIB,
      tailMs: random.pick([300, 1000]),
      writeAheadBytes: segmentBytes / 128,
      reserveBytes: 256 * KIB,
      openFiles: random.pick([6, 64, 64]),
      diskConcurrency: random.pick([1, 2]),
      retentionIntervalMs: 1000,
      compactionKeyBytes: 64 * KIB,
      scrubBytesPerSecond: 256 * KIB,
      scrubPauseMs: 4000,
    },
    diskLatencyMs: random.pick([0.3, 2, 6]),
    catchUpBytesPerSecond: random.pick([64 * KIB, 64 * KIB * KIB]),
    flakiness: random.pick([0, 0.02, 0.1]),
    faultCount: 6 + random.below(10),
    faultGapMs: random.pick([200, 500, 1200]),
    deliveryTimeoutMs: random.pick([1500, 6000, 60_000]),
    maxValueBytes: random.pick([40, 300, 1500]),
    // A bank has both of its own.
    group: !bank && random.chance(0.5) ? makeGroupPlan(random) : undefined,
    hasCompactedTopic: !bank && random.chance(0.4),
    bank,
    racers: seed % 5 === 0 ? extras.pick([3, 10, 50]) : 0,
  };
}

function makeBankPlan(random: SeededRandom): BankPlan {
  return {
    pauseMs: random.pick([30, 100]),
    mishapShare: random.pick([0.02, 0.1, 0.2]),
    accidentShare: random.pick([0.03, 0.15]),
  };
}

function makeGroupPlan(random: SeededRandom): GroupPlan {
  return {
    partitions: random.pick([2, 3, 4]),
    members: random.pick([2, 2, 3]),
    staticShare: random.pick([0, 0.5, 1]),
    sessionTimeoutMs: random.pick([2000, 3000, 6000]),
  };
}
