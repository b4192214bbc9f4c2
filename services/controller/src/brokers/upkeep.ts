import type { ClusterState } from '../metadata/cluster-state.js';
import type { Decision } from '../metadata/metadata-writer.js';
import type { BrokerSessions } from './broker-sessions.js';

/** Frees tombstones of the holders that have applied them. */
export function decideUpkeep(state: ClusterState, sessions: BrokerSessions): Decision<void> {
  const tombstones = [...state.tombstones.values()].flatMap((tombstone) => {
    const holders = tombstone.holders.filter((id) => {
      const holder = state.brokers.get(id);
      return holder && !sessions.hasApplied(holder, tombstone.version);
    });
    return holders.length < tombstone.holders.length ? [{ ...tombstone, holders }] : [];
  });
  return { change: tombstones.length > 0 ? { tombstones } : undefined, result: undefined };
}
