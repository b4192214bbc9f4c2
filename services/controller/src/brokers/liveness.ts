import { TailraceError } from '@tailrace/errors';
import type { Broker, BrokerRun } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { Draft } from '../metadata/draft.js';
import type { Decision } from '../metadata/metadata-writer.js';
import { settleAll } from '../partitions/election.js';
import type { ReplicaEnds } from '../partitions/replica-ends.js';

export type Liveness = 'live' | 'lost' | 'stopped';

/** Changes the brokers, and holds the elections that follow, at once. The result is those that changed. */
export function decideLiveness(
  state: ClusterState,
  brokers: readonly Broker[],
  liveness: Liveness,
  ends: ReplicaEnds,
): Decision<Broker[]> {
  const [live, stopped] = [liveness === 'live', liveness === 'stopped'];
  const changing = brokers.filter((broker) => !broker.stopped && (stopped || broker.live !== live));
  if (changing.length === 0) return { result: [] };
  const draft = new Draft(state);
  for (const broker of changing) draft.setBroker({ ...broker, live, stopped });
  settleAll(draft, ends);
  return { change: draft.change(), result: changing };
}

export function currentRun(state: ClusterState, run: BrokerRun | undefined): Broker {
  if (!run)
    throw new TailraceError('INVALID_ARGUMENT', 'The request does not say which run of a broker sent it.');
  const { brokerId, brokerEpoch } = run;
  const broker = state.brokers.get(brokerId);
  if (broker?.epoch === brokerEpoch) return broker;
  throw new TailraceError(
    'STALE_BROKER_EPOCH',
    broker
      ? `Broker ${brokerId} has epoch ${broker.epoch}, not ${brokerEpoch}: another run of it has registered.`
      : `Broker ${brokerId} is not registered in cluster ${state.cluster.id}.`,
  );
}
