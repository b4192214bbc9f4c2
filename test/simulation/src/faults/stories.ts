import { deferred } from '@tailrace/platform';
import { wipe } from './disks.js';
import { type Fault, machinesOf } from './stage.js';

const LONGEST_WAIT_MS = 7000;

/** Faults in the orders that have cost other brokers their data, which chance alone would seldom find. */
export const STORIES: Record<string, Fault> = {
  /** Each new leader dies as it is elected or while it reconciles, so that the logs part at several epochs. */
  async cascade(stage) {
    const { world, cluster } = stage;
    const partition = stage.partition();
    const crashes = [];
    for (let left = 2 + world.random.below(3); left > 0 && !world.healed; left--) {
      const leader = stage.leader(partition);
      if (world.random.chance(0.5)) {
        const deafened = world.hold(world.pick([100, 400]));
        crashes.push(
          stage.cut([leader.machine], machinesOf(stage.followers(partition)), deafened.then(stage.aWhile)),
        );
        await deafened;
      }
      crashes.push(stage.crash(leader, () => world.hold(world.pick([10, 500, 1500]))));
      await cluster.moments.next('election', LONGEST_WAIT_MS);
      await stage.anInstant();
    }
    await Promise.all(crashes);
  },

  /**
   * A leader dies before its followers know that its last records have committed. Its successor dies as a follower is
   * writing down their reconciliation, and leaves that follower to lead with what it has kept.
   */
  async unfinishedReconciliation(stage) {
    const { world, cluster } = stage;
    const partition = stage.partition();
    await cluster.moments.next('acknowledgement', 1000);
    const first = stage.leader(partition);
    const firstCrash = first.stop('kill', () => world.hold(1500));
    await cluster.moments.next('election', LONGEST_WAIT_MS);
    const follower = stage.followers(partition).find((each) => each !== first);
    // The first commit holds the new epoch, and a truncation comes next.
    for (let left = world.pick([1, 2, 2, 2, 3]); follower && left > 0; left--) {
      await stage.diskCall(
        follower,
        ({ operation, path }) => operation === 'write' && path.endsWith('.journal'),
      );
    }
    await Promise.all([firstCrash, stage.crash(stage.leader(partition), () => world.hold(1500))]);
  },

  /** A leader goes on taking records from clients while another is elected, and then has to give them up. */
  async deposedLeader(stage) {
    const { world, cluster } = stage;
    const leader = stage.leader();
    const others = machinesOf([...cluster.brokers, ...cluster.controllers]);
    const replaced = cluster.moments.next('election', LONGEST_WAIT_MS);
    await stage.separate(
      [leader.machine],
      others,
      replaced.then(() => world.hold(world.pick([5, 300, 1500]))),
    );
  },

  /** Readers have seen a high watermark that the next leader has not heard of, and it cannot commit at once. */
  async uninformedSuccessor(stage) {
    const { world, cluster } = stage;
    const partition = stage.partition();
    const followers = machinesOf(stage.followers(partition));
    await cluster.moments.next('acknowledgement', 1000);
    const leader = stage.leader(partition);
    const cuts = [
      stage.cut([leader.machine], followers, stage.aWhile()),
      stage.cut(followers, followers, world.hold(4000)),
    ];
    await world.hold(250);
    await Promise.all([...cuts, stage.crash(leader)]);
  },

  /** The followers go one by one, then the leader, and the followers come back first. */
  async lastOneStanding(stage) {
    const { world, cluster } = stage;
    const partition = stage.partition();
    const comeBack = deferred();
    const crashes = [];
    for (const follower of stage.followers(partition)) {
      crashes.push(
        follower.stop('kill', () => comeBack.promise.then(() => world.hold(world.random.below(1000)))),
      );
      await cluster.moments.next('in-sync set shrinks', LONGEST_WAIT_MS);
      await world.hold(world.pick([50, 500]));
    }
    const leader = stage.leader(partition);
    if (!world.healed)
      crashes.push(leader.id === world.plan.victim ? wipe(stage, leader) : stage.crash(leader));
    comeBack.resolve();
    await Promise.all(crashes);
  },

  /** A follower is let back in, but the leader does not hear of it, loses touch with the follower, and dies. */
  async unheardAddition(stage) {
    const { world, cluster } = stage;
    const partition = stage.partition();
    const [follower] = stage.followers(partition);
    if (!follower) return;
    await follower.stop('kill', () => cluster.moments.next('in-sync set shrinks', LONGEST_WAIT_MS));
    await cluster.moments.next('in-sync set grows', LONGEST_WAIT_MS);
    const leader = stage.leader(partition);
    const unheard = world.hold(world.pick([300, 800]));
    await Promise.all([
      stage.cut(machinesOf(cluster.controllers), [leader.machine], unheard),
      stage.cut([leader.machine], [follower.machine], unheard),
      unheard.then(() => (world.random.chance(0.5) ? stage.crash(leader) : undefined)),
    ]);
  },

  /** A leader's request to add a follower is held up until that follower has come back, empty if it may be. */
  async lateAddition(stage) {
    const { world, cluster } = stage;
    const partition = stage.partition();
    const followers = stage.followers(partition);
    const follower = followers.find(({ id }) => id === world.plan.victim) ?? followers[0];
    if (!follower) return;
    await follower.stop('kill', () => cluster.moments.next('in-sync set shrinks', LONGEST_WAIT_MS));
    const held = stage.cut(
      [stage.leader(partition).machine],
      machinesOf(cluster.controllers),
      world.hold(2000),
    );
    await world.hold(1000);
    const briefly = () => world.hold(10);
    await Promise.all([
      held,
      follower.id === world.plan.victim ? wipe(stage, follower, briefly) : stage.crash(follower, briefly),
    ]);
  },

  /** Records commit, but their producers are not told before the leader dies, and send them to the next. */
  async lostReceipts(stage) {
    const leader = stage.leader();
    const unheard = stage.world.hold(300);
    await Promise.all([
      stage.cut([leader.machine], stage.cluster.clients, unheard.then(stage.aWhile)),
      unheard.then(() => leader.stop('kill', stage.aWhile)),
      unheard.then(() => stage.cluster.clients.map((client) => client.resetConnectionsWith(leader.machine))),
    ]);
  },
};
