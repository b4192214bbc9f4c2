import type { RunningController } from '@tailrace/controller';
import { TailraceError } from '@tailrace/errors';
import { type Clock, sleep } from '@tailrace/platform';

const POLL_MS = 100;

export interface RecoveryWatch {
  readonly admin: RunningController['admin'];
  readonly clock: Clock;
  readonly folder: string;
  readonly recover: boolean;
  /** The ids of the brokers that have not started yet. */
  starting(): number[];
  readonly signal: AbortSignal;
}

/** A broker waits forever for an operator to recover its cluster. This does that, or else fails, until aborted. */
export async function watchForRecovery(watch: RecoveryWatch): Promise<never> {
  const { admin, clock, folder, recover, signal } = watch;
  for (;;) {
    await sleep(clock, POLL_MS, signal);
    const { needsRecovery, waitingBrokerIds } = await admin.describeCluster({}, { signal });
    if (!needsRecovery) continue;
    if (!recover) {
      throw new TailraceError(
        'NEEDS_RECOVERY',
        `The metadata in ${folder} is missing, older than the brokers' data, or another cluster's. ` +
          'Put the right folder back, or start with the option recover to rebuild it from the brokers.',
      );
    }
    if (watch.starting().every((id) => waitingBrokerIds.includes(id))) {
      await admin.recoverCluster({ acceptDataLoss: false }, { signal });
    }
  }
}
