import type { Admin, Move, MoveProgress, MoveWaitOptions } from '@tailrace/admin';
import { nodeClock } from '@tailrace/platform/node';
import { shutdownSignal } from '../signals.js';
import { formatCount } from '../terminal/format.js';
import { note } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';

/** How often a log, which has no status line, is told of progress. */
const LOG_INTERVAL_MS = 5_000;

export const FOLLOW_HINT = '"tailrace cluster moves --wait" follows the progress.';

/** Shows progress until the moves have ended. A signal stops the showing, and not the moves. */
export async function followMoves(admin: Admin, which: MoveWaitOptions): Promise<void> {
  const signal = shutdownSignal();
  let status = '';
  let loggedAtMs = -Infinity;
  const onProgress = (progress: MoveProgress) => {
    status = statusOf(progress);
    if (process.stderr.isTTY || status === '' || nodeClock.monotonic() - loggedAtMs < LOG_INTERVAL_MS) return;
    loggedAtMs = nodeClock.monotonic();
    note(status);
  };
  try {
    await withProgress(
      () => status,
      () => admin.waitForMoves({ ...which, onProgress, signal }),
    );
  } catch (error) {
    note(`No longer waiting, but the moves go on. ${FOLLOW_HINT}`);
    throw error;
  }
}

/** Null when the leader did not answer. */
export function recordsToCopy({ progress }: Move): number | null {
  const known = progress.every(({ recordsBehind }) => recordsBehind !== null);
  return known ? progress.reduce((sum, { recordsBehind }) => sum + (recordsBehind ?? 0), 0) : null;
}

function statusOf({ moves, replicasLeft = 0 }: MoveProgress): string {
  const left = replicasLeft > 0 ? `${formatCount(replicasLeft, 'replica')} left; ` : '';
  if (moves.length === 0) return left && `${left}waiting for a leader or a broker to move to`;
  const amounts = moves.map(recordsToCopy);
  const records = amounts.reduce<number>((sum, amount) => sum + (amount ?? 0), 0);
  const silent = amounts.filter((amount) => amount === null).length;
  const stuck = silent > 0 ? ` (${silent} with no answer from a leader)` : '';
  return `${left}moving ${formatCount(moves.length, 'partition')}${stuck}, ${formatCount(records, 'record')} to copy`;
}
