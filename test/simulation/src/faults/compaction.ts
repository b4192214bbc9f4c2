import type { Fault } from './stage.js';

/** A segment that compaction has written, or is writing. */
const COMPACTED_SEGMENT = /\d\.\d+\.log$/;

export const COMPACTION_FAULTS: Record<string, Fault> = {
  /** For far longer than `delete.retention.ms`, so that it misses tombstones which the others would like to drop. */
  longAbsence: (stage) =>
    stage.crash(stage.world.pick(stage.cluster.brokers), () => stage.world.hold(12_000)),

  async crashInCompaction(stage) {
    const { world, cluster } = stage;
    const broker = world.pick(cluster.brokers);
    const operation = world.pick(['write', 'truncate', 'sync', 'remove']);
    broker.machine.drive.when(
      (call) => call.operation === operation && COMPACTED_SEGMENT.test(call.path),
      () => stage.anInstant().then(() => (world.healed ? undefined : stage.crash(broker))),
    );
    await stage.aWhile();
  },
};
