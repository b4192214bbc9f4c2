import type { Node } from '../cluster/node.js';
import type { Fault, Stage } from './stage.js';

export async function pause(stage: Stage, { name, process }: Node): Promise<void> {
  stage.world.note(`FAULT pause: ${name}`);
  process?.pause();
  await stage.aWhile();
  stage.world.note(`resume ${name}`);
  process?.resume();
}

function cutPower(stage: Stage, nodes: readonly Node[]): Promise<unknown> {
  return Promise.all(nodes.map((node) => node.stop('power cut', stage.aWhile)));
}

export const PROCESS_FAULTS: Record<string, Fault> = {
  crash: (stage) => stage.crash(stage.broker()),
  restart: (stage) => stage.broker().stop('clean stop', stage.aWhile),
  pause: (stage) => pause(stage, stage.broker()),

  async crashInDiskCall(stage) {
    const { world } = stage;
    const broker = stage.broker();
    const operation = world.pick(['write', 'write', 'sync', 'rename', 'truncate', 'remove', 'syncFolder']);
    broker.machine.drive.when(
      (call) => call.operation === operation,
      () => world.healed || stage.crash(broker),
    );
  },

  powerCutOfSome: (stage) => cutPower(stage, stage.world.random.shuffled(stage.cluster.brokers).slice(0, 2)),

  /** It comes as a broker is writing, so that commits are torn. */
  async powerCutOfAll(stage) {
    const { world, cluster } = stage;
    await stage.diskCall(stage.broker(), ({ operation }) => operation === 'write');
    await cutPower(stage, [...cluster.brokers, ...(world.random.chance(0.5) ? cluster.controllers : [])]);
  },

  controllerCrash: (stage) => stage.crash(stage.controller()),
  controllerRestart: (stage) => stage.controller().stop('clean stop', stage.aWhile),
  controllerPause: (stage) => pause(stage, stage.controller()),
  controllerOutage: (stage) => Promise.all(stage.cluster.controllers.map((node) => stage.crash(node))),

  async storeOutage(stage) {
    const { world, cluster } = stage;
    const names = (world.random.chance(0.5) ? cluster.controllers : [stage.controller()]).map(
      ({ name }) => name,
    );
    world.note(`FAULT etcd stalls for ${names.join(', ')}`);
    cluster.etcd.stall(names, stage.aWhile());
  },
};
