import type { BrokerNode } from '../cluster/broker-node.js';
import type { Fault, Stage } from './stage.js';

const DISK_FAILURE = /DISK_FAILED|EIO/;
/** Only log lines: an exit's reason starts with its code. */
const DISK_FULL_NOTICE = /^(\S+ cannot be served\. )?The disk that holds \S+ is nearly full/;
const DAMAGE = /^(?!WRONG_DATA_DIRECTORY).*(CORRUPT_DATA|damaged|starts empty)/;

export const DISK_FAULTS: Record<string, Fault> = {
  async slowDisk(stage) {
    const { world } = stage;
    const { name, machine } = stage.broker();
    machine.drive.latencyMs = world.pick([30, 150, 600]);
    world.note(`FAULT slow disk: ${name}, ${machine.drive.latencyMs} ms`);
    await stage.aWhile();
    machine.drive.latencyMs = world.plan.diskLatencyMs;
  },

  async fullDisk(stage) {
    const { world } = stage;
    const broker = stage.broker();
    const { drive } = broker.machine;
    if (stage.taken.has(`full ${broker.name}`)) return;
    stage.taken.add(`full ${broker.name}`);
    const { capacityBytes } = drive;
    broker.excuse(DISK_FULL_NOTICE);
    stage.clientErrors.add('DISK_FULL');
    drive.capacityBytes = drive.usedBytes + world.pick([0, 16, 64]) * 1024;
    world.note(`FAULT full disk: ${broker.name}`);
    await stage.aWhile();
    world.note(`room again on ${broker.name}`);
    drive.capacityBytes = capacityBytes;
  },

  async failedSync(stage) {
    const { world } = stage;
    const broker = stage.broker();
    const operation = world.pick(['sync', 'syncFolder', 'write']);
    broker.excuse(DISK_FAILURE);
    stage.clientErrors.add('DISK_FAILED');
    world.note(`FAULT the next ${operation} fails: ${broker.name}`);
    broker.machine.drive.fail((call) => call.operation === operation && !world.healed);
  },
};

export function wipe(stage: Stage, victim: BrokerNode, downtime = stage.aWhile): Promise<void> {
  return stage.crash(victim, () => {
    stage.world.note(`FAULT wipe: ${victim.name}`);
    victim.wasWiped = true;
    victim.emptyDirectory();
    return downtime();
  });
}

function flipByte(stage: Stage, victim: BrokerNode, extensions: RegExp): void {
  const { world } = stage;
  const { drive } = victim.machine;
  const paths = drive
    .listFiles('/')
    .filter((path) => extensions.test(path) && drive.readFile(path).length > 0);
  if (paths.length === 0) return;
  const path = world.pick(paths);
  const content = drive.readFile(path);
  // Most of a journal is padding, so look for a byte that means something.
  let position = world.random.below(content.length);
  while (position > 0 && [0, 0xa5].includes(content[position] as number)) position--;
  world.note(`FAULT flip: ${victim.name} ${path} at ${position}`);
  victim.isDamaged = true;
  victim.excuse(DAMAGE);
  stage.clientErrors.add('CORRUPT_DATA');
  drive.flipByte(path, position);
}

/** Tailrace promises to survive these on one broker. */
export function victimFaults(victim: BrokerNode): Record<string, Fault> {
  return {
    wipe: (stage) => wipe(stage, victim),
    flipInSegment: async (stage) => flipByte(stage, victim, /\.log$/),
    flipWhileDown: (stage) =>
      stage.crash(victim, () => {
        flipByte(stage, victim, stage.world.pick([/\.log$/, /index$/, /\.journal$/, /\.journal$/]));
        return stage.aWhile();
      }),
  };
}
