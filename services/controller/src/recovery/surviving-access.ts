import { TailraceError } from '@tailrace/errors';
import type { AccessUpdate } from '@tailrace/rpc';
import { replacementOf } from '../access/access-records.js';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Witness } from './witnesses.js';

const versionOf = ({ broker }: Witness) => broker.seen?.version ?? 0;

/**
 * Brokers keep users, ACLs and quotas only in memory, so just those that ran throughout know what the store lost.
 * Undefined leaves the store's as they are. Older ones may hold what has been revoked since, and so need `acceptsOlder`.
 */
export function survivingAccess(
  state: ClusterState,
  witnesses: readonly Witness[],
  acceptsOlder: boolean,
): AccessUpdate | undefined {
  const ahead = witnesses.filter(({ isAhead }) => isAhead).sort((a, b) => versionOf(b) - versionOf(a));
  const source = ahead.find(({ access }) => access);
  // An empty store brings nothing back.
  if (!ahead[0] || (!source && state.cluster.behind?.wiped)) return undefined;
  if (!acceptsOlder && (!source || versionOf(source) < versionOf(ahead[0]))) {
    throw new TailraceError(
      'WOULD_LOSE_DATA',
      'No running broker knows the latest users and ACLs, so users, passwords and rights that were taken away may ' +
        'come back. Pass --accept-data-loss to go on with older ones, and then check `tailrace user list` and ' +
        '`tailrace acl list`.',
    );
  }
  return source?.access && replacementOf(state.access, source.access);
}
