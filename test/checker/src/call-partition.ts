import { leaderOf, type Router } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { coordinatingPartition, type DataCall } from '@tailrace/rpc';

/** One try at a partition's leader. After a failure that may pass, the next try has fresh routes. */
export async function callPartition<Request, Response>(
  router: Router,
  topic: string,
  partition: number,
  call: DataCall<Request, Response>,
  request: Request,
): Promise<{ leader: string; response: Response }> {
  try {
    const { leader, leaderEpoch } = leaderOf(await router.topic(topic), partition);
    const response = await router.callLeader(leader, [{ topic, partition, leaderEpoch }], call, request);
    return { leader, response };
  } catch (error) {
    if (error instanceof TailraceError && error.retriable) await router.checkForChanges();
    throw error;
  }
}

/** The same, at the partition of an internal topic that holds this group or transactional id. */
export async function callCoordinator<Request, Response>(
  router: Router,
  topic: string,
  name: string,
  call: DataCall<Request, Response>,
  request: Request,
): Promise<{ leader: string; response: Response }> {
  const { partitions } = await router.topic(topic);
  return callPartition(router, topic, coordinatingPartition(name, partitions.length), call, request);
}
