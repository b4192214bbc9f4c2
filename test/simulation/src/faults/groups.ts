import { type Group, NAMES } from '../checks/group.js';
import type { MemberNode } from '../cluster/member-node.js';
import { attempt, insist } from '../cluster/operator.js';
import { pause } from './processes.js';
import { type Fault, machinesOf, type Stage } from './stage.js';

const MAX_MEMBERS = 6;
const MAX_PARTITIONS = 6;

type GroupFault = (stage: Stage, group: Group) => Promise<unknown>;

/** Mostly longer than a session. */
function aSession({ world }: Stage, { plan }: Group): Promise<void> {
  return world.hold(plan.sessionTimeoutMs * world.pick([0.5, 0.9, 1.1, 1.5, 2.5]));
}

async function replace(stage: Stage, member: MemberNode, how: 'kill' | 'power cut' | 'close'): Promise<void> {
  if (!(await member.stop(how))) return;
  await stage.aWhile();
  member.start();
}

async function freeze(stage: Stage, { running }: MemberNode, until: Promise<unknown>): Promise<void> {
  stage.world.note(`FAULT freeze: ${running?.name}`);
  running?.process.pause();
  await until;
  stage.world.note(`thaw ${running?.name}`);
  running?.process.resume();
}

/** Makes partitions move. */
async function stir(stage: Stage, group: Group): Promise<void> {
  if (group.members.length < MAX_MEMBERS && stage.world.random.chance(0.5)) group.addMember();
  else await replace(stage, stage.world.pick(group.members), 'close');
}

const MEMBER_FAULTS: Record<string, GroupFault> = {
  stir,

  async killMember(stage, { members }) {
    const { world, cluster } = stage;
    if (world.random.chance(0.5)) await cluster.moments.next('commit sent', 2000);
    await replace(stage, world.pick(members), world.pick(['kill', 'kill', 'power cut'] as const));
  },

  freezeMember: (stage, group) => freeze(stage, stage.world.pick(group.members), aSession(stage, group)),

  /** It goes on getting records from other brokers, and what it has sent arrives late. Partitions move meanwhile. */
  async cutMemberFromCoordinator(stage, group) {
    const { world } = stage;
    const [member, coordinator] = [[world.pick(group.members).machine], [group.coordinator.machine]];
    const until = aSession(stage, group);
    await Promise.all([
      world.pick([
        () => stage.separate(member, coordinator, until),
        () => stage.cut(member, coordinator, until),
        () => stage.cut(coordinator, member, until),
      ])(),
      world.random.chance(0.5) && stir(stage, group),
    ]);
  },

  /** A static member's successor is started while the member only seems dead. */
  async hastySuccessor(stage, group) {
    const member = group.members.find(({ instanceId, running }) => instanceId && running);
    if (!member || stage.taken.has('successor')) return;
    stage.taken.add('successor');
    const until = aSession(stage, group);
    const successor = group.startMember('successor', member.instanceId);
    await (stage.world.random.chance(0.5)
      ? freeze(stage, member, until)
      : stage.separate([member.machine], [group.coordinator.machine], until));
    await stage.aWhile();
    await successor.stop('kill');
  },

  async addGroupPartition({ cluster, clientErrors }, { workload }) {
    const count = async () => {
      const describe = () => cluster.admin.describeTopic({ name: NAMES.topic });
      return (await insist(cluster, `describe ${NAMES.topic}`, describe, ['UNKNOWN_TOPIC'])).partitions
        .length;
    };
    const partitions = Math.min((await count()) + 1, MAX_PARTITIONS);
    clientErrors.add('UNKNOWN_PARTITION');
    await attempt(cluster, `grow ${NAMES.topic} to ${partitions}`, () =>
      cluster.admin.alterTopic({ name: NAMES.topic, setConfig: {}, resetConfig: [], partitions }),
    );
    workload.growTo(await count());
  },
};

const COORDINATOR_FAULTS: Record<string, GroupFault> = {
  async crashInCommit(stage, group) {
    await stage.cluster.moments.next(stage.world.pick(['commit sent', 'commit accepted'] as const), 2000);
    if (stage.world.random.chance(0.5)) await stage.anInstant();
    await stage.crash(group.coordinator);
  },

  async crashInRebalance(stage, group) {
    const stirred = stir(stage, group);
    await (stage.world.random.chance(0.5) ? stage.cluster.moments.next('grant', 2000) : stage.anInstant());
    await Promise.all([stirred, stage.crash(group.coordinator)]);
  },

  /** What it decides reaches no follower before it dies, so it must have told nobody. */
  async unreplicatedDecisions(stage, group) {
    const { coordinator } = group;
    const unheard = stage.world.hold(stage.world.pick([300, 1500]));
    await Promise.all([
      stage.cut([coordinator.machine], machinesOf(stage.cluster.brokers), unheard.then(stage.aWhile)),
      stir(stage, group),
      unheard.then(() => stage.crash(coordinator)),
    ]);
  },

  /** One member goes on talking to a coordinator that has been replaced, while the others find the new one. */
  async deposedCoordinator(stage, group) {
    const { world, cluster } = stage;
    const others = [
      ...cluster.brokers,
      ...cluster.controllers,
      ...world.random.shuffled(group.members).slice(1),
    ];
    const until = world.hold(4000).then(() => aSession(stage, group));
    await stage.separate([group.coordinator.machine], machinesOf(others), until);
  },

  pauseCoordinator: (stage, group) => pause(stage, group.coordinator),
  restartCoordinator: (stage, group) => group.coordinator.stop('clean stop', stage.aWhile),
};

function aimedAt(group: Group, faults: Record<string, GroupFault>): Record<string, Fault> {
  return Object.fromEntries(
    Object.entries(faults).map(([name, fault]) => [name, (stage: Stage) => fault(stage, group)]),
  );
}

export const memberFaults = (group: Group) => aimedAt(group, MEMBER_FAULTS);
export const coordinatorFaults = (group: Group) => aimedAt(group, COORDINATOR_FAULTS);
