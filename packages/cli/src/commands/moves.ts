import type { PartitionName } from '@tailrace/admin';
import { TailraceError } from '@tailrace/errors';
import { formatCount, formatPartition, formatTable } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { FOLLOW_HINT, followMoves, recordsToCopy } from './follow-moves.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

export interface MoveFlags extends AdminFlags {
  detach?: boolean;
}

export function reassign(name: PartitionName, replicas: number[], flags: MoveFlags): Promise<void> {
  return withAdmin(flags, async (admin) => {
    const started = await admin.reassign({ ...name, replicas });
    const subject = formatPartition(name);
    if (flags.detach && started.target.length > 0) {
      return flags.json ? printJson(started) : note(`${subject} is moving to ${replicas}. ${FOLLOW_HINT}`);
    }
    await followMoves(admin, name);
    const ended = (await admin.describeTopic(name.topic)).partitions[name.partition];
    if (ended?.replicas.join() !== replicas.join()) {
      throw new TailraceError(
        'UNAVAILABLE',
        `The move was cancelled or replaced: ${subject} is on ${ended?.replicas}.`,
      );
    }
    return flags.json ? printJson(ended) : note(`${subject} is now on ${replicas}.`);
  });
}

export function rebalance(flags: MoveFlags): Promise<void> {
  return withAdmin(flags, async (admin) => {
    const started = await admin.rebalance();
    const { movingPartitionCount: moving, preferredLeadersChanged: changed } = started;
    if (!flags.detach && moving > 0) await followMoves(admin, {});
    if (flags.json) return printJson(started);
    if (changed > 0) note(`Gave ${formatCount(changed, 'partition')} another preferred leader.`);
    note(
      flags.detach && moving > 0
        ? `Moving ${formatCount(moving, 'partition')} first. ${FOLLOW_HINT}`
        : 'No replica is left to move.',
    );
  });
}

export function drain(broker: number, { undo, ...flags }: MoveFlags & { undo?: boolean }): Promise<void> {
  return withAdmin(flags, async (admin) => {
    let { replicaCount } = await admin.drainBroker(broker, { undo });
    if (!undo && !flags.detach) {
      await followMoves(admin, { emptying: broker });
      replicaCount = 0;
    }
    if (flags.json) return printJson({ broker, draining: !undo, replicaCount });
    if (undo) return note(`Broker ${broker} takes replicas again.`);
    if (replicaCount > 0)
      return note(`Moving ${formatCount(replicaCount, 'replica')} off broker ${broker}. ${FOLLOW_HINT}`);
    note(`Broker ${broker} is empty. To retire it, stop it and run "tailrace cluster remove ${broker}".`);
  });
}

export function list(topic: string | undefined, flags: AdminFlags & { wait?: boolean }): Promise<void> {
  return withAdmin(flags, async (admin) => {
    if (flags.wait) await followMoves(admin, { topic });
    const moves = await admin.listMoves({ topic });
    if (flags.json) return printJson(moves);
    if (moves.length === 0) return note('No partition is moving.');
    const rows = moves.map((move) => [
      formatPartition(move),
      move.origin.join(),
      move.target.join(),
      move.progress.flatMap(({ broker, inSync }) => (inSync ? [] : broker)).join() || '-',
      recordsToCopy(move) ?? '?',
    ]);
    await print(formatTable([['PARTITION', 'FROM', 'TO', 'CATCHING UP', 'RECORDS TO COPY'], ...rows]));
  });
}

export async function cancel(name: PartitionName, flags: AdminFlags): Promise<void> {
  const outcome = await withAdmin(flags, (admin) => admin.cancelMove(name));
  if (flags.json) return printJson(outcome);
  const { cancelled, replicas, target } = outcome;
  const subject = formatPartition(name);
  if (!cancelled) return note(`${subject} is not moving. It is on ${replicas}.`);
  note(
    target.length > 0
      ? `${subject} is moving back to ${target}. ${FOLLOW_HINT}`
      : `${subject} stays on ${replicas}.`,
  );
}
