import type { Broker } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';
import type { BrokerSessions } from './broker-sessions.js';

/** Marks silent brokers as not live and returns them, and frees tombstones of the holders that have applied them. */
export function decideUpkeep(state: ClusterState, sessions: BrokerSessions): Decision<Broker[]> {
  const brokers = state
    .liveBrokers()
    .filter((broker) => sessions.isSilent(broker))
    .map((broker) => ({ ...broker, live: false }));

  const tombstones = [...state.tombstones.values()].flatMap((tombstone) => {
    const holders = tombstone.holders.filter((id) => {
      const holder = state.brokers.get(id);
      return holder && !sessions.hasApplied(holder, tombstone.version);
    });
    return holders.length < tombstone.holders.length ? [{ ...tombstone, holders }] : [];
  });

  return {
    change: brokers.length + tombstones.length > 0 ? { brokers, tombstones } : undefined,
    result: brokers,
  };
}
