import type { Group } from '../checks/group.js';
import type { Moment } from '../cluster/moments.js';
import { COMPACTION_FAULTS } from './compaction.js';
import { DISK_FAULTS, victimFaults } from './disks.js';
import { coordinatorFaults, memberFaults } from './groups.js';
import { BANK_FAULTS, RACE_FAULTS } from './leaders.js';
import { NETWORK_FAULTS } from './network.js';
import { OPERATIONS } from './operations.js';
import { PROCESS_FAULTS } from './processes.js';
import type { Fault, Stage } from './stage.js';
import { STORIES } from './stories.js';

const MOMENTS: readonly Moment[] = [
  'acknowledgement',
  'election',
  'in-sync set grows',
  'in-sync set shrinks',
];
/** How long the faults that are under way get to play out after the last has begun. */
const ENDGAME_MS = 5000;
/** A transaction needs several leaders at once, so under unbroken faults few would get anywhere. */
const BANK_RECOVERY_MS = 3000;

/** Each seed draws on a few kinds of fault, so that those meet each other often. */
function chooseFaults({ world, cluster }: Stage, group: Group | undefined): [string, Fault][][] {
  const { victim, bank, racers } = world.plan;
  const some = (faults: Record<string, Fault>, least: number, most: number) =>
    world.random.shuffled(Object.entries(faults)).slice(0, least + world.random.below(most - least + 1));
  const general = [
    ...some(PROCESS_FAULTS, 1, 3),
    ...some(NETWORK_FAULTS, 0, 2),
    ...some(DISK_FAULTS, 0, 2),
    ...some(STORIES, 1, 3),
    ...some(OPERATIONS, 0, 5),
    ...(victim ? some(victimFaults(cluster.broker(victim)), 1, 3) : []),
    ...(world.plan.hasCompactedTopic || bank ? some(COMPACTION_FAULTS, 1, 2) : []),
  ];
  return [
    general,
    ...(group ? [some(memberFaults(group), 2, 4), some(coordinatorFaults(group), 1, 3)] : []),
    ...(bank ? [some(BANK_FAULTS, 2, 4)] : []),
    ...(racers > 0 ? [some(RACE_FAULTS, 2, 4)] : []),
  ];
}

/** Sets off the seed's faults, which overlap, and resolves when all of them have been healed. */
export async function wreakHavoc(stage: Stage, group: Group | undefined): Promise<void> {
  const { world, cluster } = stage;
  const decks = chooseFaults(stage, group);
  const running: Promise<unknown>[] = [];
  for (let left = world.plan.faultCount; left > 0; left--) {
    if (world.random.chance(0.3)) await Promise.race([running.at(-1), world.sleep(ENDGAME_MS)]);
    if (world.plan.bank) await cluster.moments.next('transfer committed', BANK_RECOVERY_MS);
    const gapMs = 2 * world.plan.faultGapMs * world.random.fraction();
    await (world.random.chance(0.5) ? world.sleep(gapMs) : cluster.moments.next(world.pick(MOMENTS), gapMs));
    if (world.random.chance(0.5)) await stage.anInstant();
    const [name, fault] = world.pick(world.pick(decks));
    world.note(`-- ${name}`);
    running.push(fault(stage).catch(world.fail));
  }
  await Promise.race([Promise.all(running), world.sleep(ENDGAME_MS)]);
  world.heal();
  await Promise.all(running);
}
