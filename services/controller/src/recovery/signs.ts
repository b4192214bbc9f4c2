import type { MetadataVersion } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { isInHistory } from '../metadata/history.js';

/** What a broker says of its past, in any call. */
export interface Claim {
  readonly brokerId: number;
  /** Empty if it has joined no cluster. */
  readonly clusterId: string;
  readonly brokerEpoch: number;
  readonly seen?: MetadataVersion | undefined;
}

export function isForeign({ cluster }: ClusterState, { clusterId }: Pick<Claim, 'clusterId'>): boolean {
  return clusterId !== '' && clusterId !== cluster.id;
}

/** No broker has ever registered: the cluster is new, or its store was wiped. */
function isBlank({ cluster }: ClusterState): boolean {
  return cluster.lastBrokerEpoch === 0;
}

/** Says how the claim shows that the store has lost changes, if it does. */
export function signOfLoss(state: ClusterState, claim: Claim): string | undefined {
  const { brokerId, clusterId, brokerEpoch, seen } = claim;
  if (clusterId === '') return undefined;
  if (isForeign(state, claim)) {
    return isBlank(state)
      ? `the store is empty, and broker ${brokerId} already belongs to a cluster`
      : undefined;
  }
  if (seen && !isInHistory(state.cluster, seen)) {
    return `broker ${brokerId} has seen a version ${seen.version} that the store does not have`;
  }
  if (brokerEpoch > state.cluster.lastBrokerEpoch) {
    return `broker ${brokerId} has had epoch ${brokerEpoch}, which the store does not know of`;
  }
  return undefined;
}
