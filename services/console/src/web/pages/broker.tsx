import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { api, type BodyOf, useLive } from '../api.js';
import { BrokerBadge, TopicLink } from '../components/cluster-badges.js';
import { matching, SearchBox } from '../components/form.js';
import { Badge, Card, Page, Stat, Stats } from '../components/page.js';
import { Empty, Loaded } from '../components/states.js';
import { type Column, countColumn, Table } from '../components/table.js';
import { formatNumber } from '../format.js';

type Replica = BodyOf<(typeof api.brokers)[':id']['$get']>['replicas'][number];

const COLUMNS: readonly Column<Replica>[] = [
  { header: 'Topic', cell: ({ topic }) => <TopicLink name={topic} />, sortBy: ({ topic }) => topic },
  countColumn('Partition', 120, ({ partition }) => partition),
  {
    header: 'Role',
    widthPx: 140,
    cell: ({ leads }) => (leads ? 'Leader' : <span className="muted">Follower</span>),
    sortBy: ({ leads }) => Number(!leads),
  },
  {
    header: 'State',
    widthPx: 160,
    cell: ({ isInSync }) =>
      isInSync ? <Badge tone="good">In sync</Badge> : <Badge tone="warning">Out of sync</Badge>,
    sortBy: ({ isInSync }) => Number(isInSync),
  },
];

export function Broker({ id }: { id: string }) {
  const broker = useLive(['broker', id], () =>
    api.brokers[':id'].$get({ param: { id: encodeURIComponent(id) } }),
  );
  const [search, setSearch] = useState('');
  const { data } = broker;
  return (
    <Page
      title={`Broker ${id}`}
      parent={{ href: '/brokers', label: 'Brokers' }}
      badge={data && <BrokerBadge broker={data} />}
      description={
        data &&
        `${data.shards.map(({ address }) => address).join(', ')}${data.rack ? ` in rack ${data.rack}` : ''}`
      }
    >
      <Loaded query={broker}>
        {({ shards, replicas, replicaCount, leaderCount }) => {
          const behindCount = replicas.filter(({ isInSync }) => !isInSync).length;
          return (
            <>
              <Stats>
                <Stat label="Replicas" value={formatNumber(replicaCount)} />
                <Stat label="Leads" value={formatNumber(leaderCount)} />
                <Stat
                  label="Out of sync"
                  value={formatNumber(behindCount)}
                  tone={behindCount > 0 ? 'warning' : 'neutral'}
                />
                <Stat label="Shards" value={shards.length} />
              </Stats>
              <Card
                title="Replicas"
                actions={<SearchBox label="Search by topic" value={search} onChange={setSearch} />}
              >
                <Table
                  label="Replicas"
                  columns={COLUMNS}
                  rows={matching(replicas, search, ({ topic }) => topic)}
                  keyOf={({ topic, partition }) => `${topic}/${partition}`}
                  onOpen={({ topic }) => navigate(`/topics/${topic}`)}
                  empty={<Empty title={search ? 'No replica matches' : 'This broker holds no replicas'} />}
                />
              </Card>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
