import { GROUP_RECORD_CODEC } from './records.js';
import { GroupTable } from './state.js';

export const nameOf = ({ topicId, partition }) => `${topicId}/${partition}`;

const byName = (map) => new Map([...map.keys()].map((at) => [nameOf(at), map.get(at)]));

export function contentsOf({ groups, departures }) {
  const contents = Array.from(groups.values(), ({ membership, classic, offsets, pending }) => ({
    ...membership,
    ...classic,
    holders: byName(membership.holders),
    offsets: byName(offsets),
    pending: new Map(Array.from(pending.partitions(), (at) => [nameOf(at), new Set(pending.at(at))])),
    pendingTotals: [pending.size, pending.metadataBytes],
  }));
  return { contents, departures };
}

export function replayed(log) {
  const table = new GroupTable();
  for (const bytes of log) table.apply(GROUP_RECORD_CODEC.decode(bytes));
  return table;
}

/** As far as `end`, only each key's last record is left, and no tombstone. */
export function compacted(log, end) {
  const last = new Map(log.slice(0, end).map((record) => [record.key.toString('hex'), record]));
  const isKept = (record) => record.value && last.get(record.key.toString('hex')) === record;
  return log.filter((record, index) => index >= end || isKept(record));
}
