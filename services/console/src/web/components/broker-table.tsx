import type { BrokerDescription } from '@tailrace/admin';
import { Server } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { UNKNOWN } from '../format.js';
import { BrokerBadge } from './cluster-badges.js';
import { Empty } from './states.js';
import { type Column, countColumn, Table } from './table.js';

const COLUMNS: readonly Column<BrokerDescription>[] = [
  {
    header: 'Broker',
    widthPx: 130,
    cell: ({ id }) => <Link href={`/brokers/${id}`}>Broker {id}</Link>,
    sortBy: ({ id }) => id,
  },
  { header: 'State', widthPx: 130, cell: (broker) => <BrokerBadge broker={broker} /> },
  { header: 'Address', cell: ({ shards }) => <span className="mono">{shards[0]?.address}</span> },
  { header: 'Rack', widthPx: 130, cell: ({ rack }) => rack ?? UNKNOWN, sortBy: ({ rack }) => rack ?? '' },
  countColumn('Shards', 100, ({ shards }) => shards.length),
  countColumn('Replicas', 110, ({ replicaCount }) => replicaCount),
  countColumn('Leads', 100, ({ leaderCount }) => leaderCount),
];

export function BrokerTable({ brokers }: { brokers: readonly BrokerDescription[] }) {
  return (
    <Table
      label="Brokers"
      columns={COLUMNS}
      rows={brokers}
      keyOf={({ id }) => id}
      onOpen={({ id }) => navigate(`/brokers/${id}`)}
      empty={
        <Empty title="No broker has joined" Icon={Server}>
          Start one with <code>tailrace broker</code>.
        </Empty>
      }
    />
  );
}
