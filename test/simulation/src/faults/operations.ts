import { TailraceError } from '@tailrace/errors';
import { TOPIC } from '../cluster/cluster.js';
import { attempt, insist } from '../cluster/operator.js';
import type { Fault, Stage } from './stage.js';

/** Longer than a broker can be silent and still count as live. */
const SETTLE_MS = 4000;

const MAX_BROKERS = 5;
const MAX_PARTITIONS = 4;
const FOUNDERS_WAIT_MS = 5000;

function alter({ cluster }: Stage, change: { partitions: number } | { replicas: number }): Promise<void> {
  return attempt(cluster, `alter ${JSON.stringify(change)}`, () =>
    cluster.admin.alterTopic({ name: TOPIC, setConfig: {}, resetConfig: [], ...change }),
  );
}

/**
 * A broker with an empty directory that reaches a wiped store first founds a new cluster, which refuses the others. The
 * operator empties the store and that directory again, and lets the other brokers come first.
 */
async function undoNewCluster({ world, cluster }: Stage, clusterId: string): Promise<void> {
  const { topics } = await cluster.admin.listTopics({});
  if (!world.healed || topics.some(({ name }) => name === TOPIC)) return;
  const found = await cluster.admin.describeCluster({});
  if (found.clusterId !== clusterId || found.needsRecovery || found.brokers.length === 0) return;
  world.note('OPERATOR empties the store again');
  const stops = found.brokers.map(({ broker }) => {
    const node = cluster.broker(broker?.id as number);
    return node.stop('kill', () => {
      node.emptyDirectory();
      return world.sleep(FOUNDERS_WAIT_MS);
    });
  });
  cluster.etcd.restore(new Map());
  await Promise.all(stops);
}

export const OPERATIONS: Record<string, Fault> = {
  async reassign(stage) {
    const { world, cluster } = stage;
    const { partition, replicas, target } = stage.partition();
    const ids = cluster.brokers.map(({ id }) => id);
    const brokerIds = world.random.shuffled(ids).slice(0, target.length || replicas.length);
    await attempt(cluster, `reassign ${partition} to ${brokerIds}`, () =>
      cluster.admin.reassign({ topic: TOPIC, partition, brokerIds }),
    );
    if (!world.random.chance(0.3)) return;
    await stage.anInstant();
    await attempt(cluster, `cancel the move of ${partition}`, () =>
      cluster.admin.cancelReassignment({ topic: TOPIC, partition }),
    );
  },

  async drain(stage) {
    const { cluster } = stage;
    const brokerId = stage.broker().id;
    await attempt(cluster, `drain ${brokerId}`, () => cluster.admin.drainBroker({ brokerId, undo: false }));
    await stage.aWhile();
    await insist(
      cluster,
      `stop draining ${brokerId}`,
      () => cluster.admin.drainBroker({ brokerId, undo: true }),
      ['UNKNOWN_BROKER'],
    );
  },

  async addBroker({ cluster }) {
    if (cluster.brokers.length < MAX_BROKERS) cluster.addBroker();
  },

  rebalance: ({ cluster }) => attempt(cluster, 'rebalance', () => cluster.admin.rebalance({})),

  changeReplicaCount(stage) {
    const { world } = stage;
    return alter(stage, { replicas: world.pick(world.plan.victim ? [3, 4] : [1, 2, 3, 4]) });
  },

  async addPartition(stage) {
    const { cluster, workload } = stage;
    await alter(stage, { partitions: Math.min(cluster.metadata.partitions.length + 1, MAX_PARTITIONS) });
    stage.clientErrors.add('UNKNOWN_PARTITION');
    workload.growTo(cluster.metadata.partitions.length);
  },

  deleteRecords(stage) {
    const { cluster, workload } = stage;
    const { partition } = stage.partition();
    const beforeOffset = workload.release(partition);
    return attempt(cluster, `delete ${partition} below ${beforeOffset}`, () =>
      cluster.admin.deleteRecords({ topic: TOPIC, partition, beforeOffset }),
    );
  },

  renewSideTopic: ({ sideTopic }) => sideTopic.renew(),

  /** etcd is wiped, or put back to how it was a while ago. */
  async loseStore(stage) {
    const { world, cluster } = stage;
    if (stage.taken.has('store')) return;
    stage.taken.add('store');
    const snapshot = new Map(world.random.chance(0.5) ? cluster.etcd.entries : []);
    if (snapshot.size > 0) await stage.aWhile();
    world.note(`FAULT etcd goes back to ${snapshot.size} keys`);
    world.excuses.add(/cluster recover/);
    cluster.etcd.restore(snapshot);
    cluster.metadata.forgetUnheard();
    await stage.aWhile();
    let wasWell = false;
    await insist(
      cluster,
      'recover',
      async () => {
        const { clusterId, brokers, needsRecovery, waitingBrokerIds } = await cluster.admin.describeCluster(
          {},
        );
        const live = brokers.filter(({ broker }) => broker?.live);
        if (!needsRecovery && snapshot.size === 0) await undoNewCluster(stage, clusterId);
        // An empty store cannot miss a broker that no other mentions, so the operator waits for all that can report.
        // One that has lost its files cannot, and going on without it must lose nothing.
        const sound = cluster.brokers.filter(({ wasWiped, isDamaged }) => !wasWiped && !isDamaged);
        if (needsRecovery && sound.every(({ id }) => waitingBrokerIds.includes(id))) {
          await cluster.admin.recoverCluster({
            acceptDataLoss: world.healed && sound.length < cluster.brokers.length,
          });
        }
        // A controller that has only just started takes the restored metadata's word until it hears from the brokers.
        const isWell = !needsRecovery && world.healed && live.length === cluster.brokers.length;
        const hasStayedWell = isWell && wasWell;
        wasWell = isWell;
        if (hasStayedWell) return;
        if (isWell) await world.sleep(SETTLE_MS);
        throw new TailraceError('UNAVAILABLE', 'Not every broker is back for good.');
      },
      ['WOULD_LOSE_DATA', 'NOT_ENOUGH_BROKERS'],
    );
  },
};
