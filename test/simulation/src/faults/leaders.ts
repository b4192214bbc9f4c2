import { BANK_TOPICS, CLERKS_GROUP } from '@tailrace/checker';
import { coordinatingPartition, GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { RACE_TOPIC } from '../checks/conditional-append.js';
import type { BrokerNode } from '../cluster/broker-node.js';
import type { Moment } from '../cluster/moments.js';
import { pause } from './processes.js';
import { type Fault, machinesOf, type Stage } from './stage.js';

const TRANSACTION_MOMENTS: readonly Moment[] = ['transfer committing', 'enlistment sent', 'marker sent'];

const LEADER_FAULTS: Record<string, (stage: Stage, leader: BrokerNode) => Promise<unknown>> = {
  crash: (stage, leader) => stage.crash(leader),
  restart: (stage, leader) => leader.stop('clean stop', stage.aWhile),
  pause,

  /** What it appends reaches no follower before it dies. */
  unreplicatedEnd(stage, leader) {
    const unheard = stage.world.hold(stage.world.pick([300, 1500]));
    return Promise.all([
      stage.cut([leader.machine], machinesOf(stage.cluster.brokers), unheard.then(stage.aWhile)),
      unheard.then(() => stage.crash(leader)),
    ]);
  },

  /** It goes on with clients after it has been replaced. What it sends to other brokers arrives in the end. */
  deposed(stage, leader) {
    const { world, cluster } = stage;
    const others = machinesOf([...cluster.brokers, ...cluster.controllers]);
    return stage.separate([leader.machine], others, world.hold(4000).then(stage.aWhile));
  },
};

function aimedAt(role: string, choose: (stage: Stage) => Promise<number | undefined>): Record<string, Fault> {
  const aim = (fault: (typeof LEADER_FAULTS)[string]) => async (stage: Stage) => {
    const id = await choose(stage);
    if (!stage.world.healed) await fault(stage, (id && stage.cluster.broker(id)) || stage.broker());
  };
  return Object.fromEntries(
    Object.entries(LEADER_FAULTS).map(([name, fault]) => [`${name}: ${role}`, aim(fault)]),
  );
}

/** Against transaction coordinators, the bank's leaders and the clerks' coordinator, in the middle of a transaction. */
export const BANK_FAULTS = aimedAt('bank', async (stage) => {
  const { world, cluster } = stage;
  await cluster.moments.next(world.pick(TRANSACTION_MOMENTS), 2000);
  if (world.random.chance(0.7)) await stage.anInstant();
  const topic = world.pick([
    TRANSACTIONS_TOPIC,
    TRANSACTIONS_TOPIC,
    GROUPS_TOPIC,
    ...BANK_TOPICS.map((each) => each.topic),
  ]);
  const leaders = cluster.metadata.leadersOf(topic);
  return topic === GROUPS_TOPIC
    ? leaders[coordinatingPartition(CLERKS_GROUP, leaders.length)]
    : world.pick(leaders);
});

export const RACE_FAULTS = aimedAt('race', async ({ cluster }) => cluster.metadata.leadersOf(RACE_TOPIC)[0]);
