import { TailraceError } from '@tailrace/errors';
import { type Clock, sleep } from '@tailrace/platform';
import type { Reassignment } from '@tailrace/rpc';
import type { BrokerDescription } from './cluster-descriptions.js';
import type { MoveWaitOptions, PartitionName } from './options.js';

const POLL_MS = 250;

export interface Move extends PartitionName {
  /** Broker ids, before and after the move. */
  readonly origin: readonly number[];
  readonly target: readonly number[];
  /** One for each target broker. The move ends when all are in sync. */
  readonly progress: readonly {
    readonly broker: number;
    readonly inSync: boolean;
    /** Null when the leader did not answer. */
    readonly recordsBehind: number | null;
  }[];
}

export function moveOf(reassignment: Reassignment): Move {
  const { topic, partition, origin, target, leaderStartOffset = 0, leaderEndOffset } = reassignment;
  const behind = (endOffset = 0) =>
    leaderEndOffset === undefined
      ? null
      : Math.max(0, leaderEndOffset - Math.max(leaderStartOffset, endOffset));
  const progress = reassignment.progress.map(({ brokerId, inSync, endOffset }) => ({
    broker: brokerId,
    inSync,
    recordsBehind: inSync ? 0 : behind(endOffset),
  }));
  return { topic, partition, origin, target, progress };
}

export interface MoveSource {
  moves(): Promise<Move[]>;
  brokers(): Promise<readonly BrokerDescription[]>;
}

async function replicasLeftOn(source: MoveSource, id: number): Promise<number> {
  const broker = (await source.brokers()).find((each) => each.id === id);
  if (!broker || broker.draining || broker.replicaCount === 0) return broker?.replicaCount ?? 0;
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `Broker ${id} is not being drained, so it will not become empty.`,
  );
}

export async function waitForMoves(
  source: MoveSource,
  clock: Clock,
  { partition, emptying, onProgress, signal }: MoveWaitOptions,
): Promise<void> {
  const isWatched = (move: Move) =>
    (partition === undefined || move.partition === partition) &&
    (emptying === undefined || move.origin.includes(emptying));

  for (;;) {
    const moves = (await source.moves()).filter(isWatched);
    const replicasLeft = emptying === undefined ? undefined : await replicasLeftOn(source, emptying);
    onProgress?.({ moves, replicasLeft });
    // The controller starts the next moves in the same change that ends the last, so an empty list is the end.
    if (moves.length === 0 && !replicasLeft) return;
    await sleep(clock, POLL_MS, signal);
  }
}
