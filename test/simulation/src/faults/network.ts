import { type Fault, machinesOf } from './stage.js';

export const NETWORK_FAULTS: Record<string, Fault> = {
  oneWayPartition(stage) {
    const { world, cluster } = stage;
    const one = [stage.broker().machine];
    const others = world.pick([
      [world.pick(cluster.brokers).machine],
      machinesOf(cluster.brokers),
      machinesOf(cluster.controllers),
      [world.pick(cluster.clients)],
    ]);
    return world.random.chance(0.5)
      ? stage.cut(one, others, stage.aWhile())
      : stage.cut(others, one, stage.aWhile());
  },

  split(stage) {
    const { world, cluster } = stage;
    const machines = world.random.shuffled([
      ...machinesOf([...cluster.brokers, ...cluster.controllers]),
      ...cluster.clients,
    ]);
    const some = machines.splice(0, 1 + world.random.below(machines.length - 1));
    return stage.separate(some, machines, stage.aWhile());
  },

  async resets(stage) {
    const { world, cluster } = stage;
    const { name, machine } = stage.broker();
    for (let left = 1 + world.random.below(4); left > 0; left--) {
      await cluster.moments.next('acknowledgement', 200);
      await stage.anInstant();
      const others = world.pick([
        machinesOf(cluster.brokers),
        machinesOf(cluster.controllers),
        cluster.clients,
      ]);
      world.note(`FAULT reset: ${name} with ${others.map((other) => other.name).join(', ')}`);
      for (const other of others) machine.resetConnectionsWith(other);
    }
  },
};
