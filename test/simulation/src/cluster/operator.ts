import { Violation } from '@tailrace/checker';
import { type ErrorCode, hasCode, messageOf, TailraceError } from '@tailrace/errors';
import type { Cluster } from './cluster.js';

const RETRY_INTERVAL_MS = 500;
const PATIENCE_MS = 90_000;

/** Repeats an operator's call until it works, past retriable errors and those named. */
export async function insist<T>(
  { world }: Cluster,
  what: string,
  call: () => Promise<T>,
  passing: readonly ErrorCode[] = [],
): Promise<T> {
  let waitedMs = 0;
  for (;;) {
    try {
      const result = await call();
      world.note(`OPERATOR ${what}: done`);
      return result;
    } catch (error) {
      if (
        !(error instanceof TailraceError && (error.retriable || hasCode(error, 'NEEDS_RECOVERY', ...passing)))
      )
        throw error;
      world.note(`OPERATOR ${what}: ${error.message}`);
      if (world.healed) waitedMs += RETRY_INTERVAL_MS;
      if (waitedMs > PATIENCE_MS) throw new Violation('no progress', `cannot ${what}: ${messageOf(error)}`);
      await world.sleep(RETRY_INTERVAL_MS);
    }
  }
}

export async function createTopic(
  cluster: Cluster,
  name: string,
  partitions: number,
  config: Record<string, string>,
): Promise<void> {
  const request = {
    name,
    partitions,
    replicas: cluster.world.plan.replicas,
    config,
    ifNotExists: true,
    requestId: '',
  };
  await insist(cluster, `create ${name}`, () => cluster.admin.createTopic(request), ['NOT_ENOUGH_BROKERS']);
}

/** Makes an operator's call once. The controller may refuse it, and the operator is no wiser if it does not answer. */
export async function attempt({ world }: Cluster, what: string, call: () => Promise<unknown>): Promise<void> {
  world.note(`OPERATOR ${what}`);
  try {
    await call();
  } catch (error) {
    if (!(error instanceof TailraceError)) throw error;
    world.note(`OPERATOR ${what}: ${error.message}`);
  }
}
