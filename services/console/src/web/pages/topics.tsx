import { Layers, Plus } from 'lucide-react';
import { useMemo, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { TopicFigures } from '../../server/rate-history.js';
import { api, type BodyOf, useChange, useLive } from '../api.js';
import { HealthBadge, TopicLink } from '../components/cluster-badges.js';
import { FormDialog } from '../components/dialog.js';
import { Field, matching, SearchBox } from '../components/form.js';
import { Card, Page } from '../components/page.js';
import { Empty, Loaded } from '../components/states.js';
import { type Column, countColumn, Table } from '../components/table.js';
import { formatCount, UNKNOWN } from '../format.js';

type Listed = BodyOf<typeof api.topics.$get>[number];

const COLUMNS: readonly Column<Listed & Partial<TopicFigures>>[] = [
  { header: 'Name', cell: ({ name }) => <TopicLink name={name} />, sortBy: ({ name }) => name },
  {
    header: 'State',
    widthPx: 170,
    cell: ({ health }) => (health ? <HealthBadge health={health} /> : UNKNOWN),
    sortBy: ({ health }) => (health === 'healthy' ? 1 : 0),
  },
  countColumn('Partitions', 120, ({ partitionCount }) => partitionCount),
  countColumn('Replicas', 110, ({ replicaCount }) => replicaCount),
  countColumn('Records', 150, ({ recordCount }) => recordCount),
  countColumn('Written a second', 160, ({ perSecond }) => perSecond),
];

export function Topics() {
  const topics = useLive(['topics'], () => api.topics.$get());
  const [isCreating, setCreating] = useState(false);
  return (
    <Page
      title="Topics"
      actions={
        <button type="button" className="button primary" onClick={() => setCreating(true)}>
          <Plus /> Create topic
        </button>
      }
    >
      <Loaded query={topics}>{(list) => <TopicList topics={list} />}</Loaded>
      {isCreating && <CreateTopic onClose={() => setCreating(false)} />}
    </Page>
  );
}

function TopicList({ topics }: { topics: readonly Listed[] }) {
  const figures = useLive(['throughput', 'topics'], () => api.throughput.topics.$get()).data;
  const [search, setSearch] = useState('');
  const rows = useMemo(() => {
    const byName = new Map(figures?.map((each) => [each.name, each]));
    return matching(topics, search, ({ name }) => name).map((topic) => ({
      ...topic,
      ...byName.get(topic.name),
    }));
  }, [topics, figures, search]);
  return (
    <Card
      title={formatCount(rows.length, 'topic')}
      actions={<SearchBox label="Search topics" value={search} onChange={setSearch} />}
    >
      <Table
        label="Topics"
        columns={COLUMNS}
        rows={rows}
        keyOf={({ id }) => id}
        onOpen={({ name }) => navigate(`/topics/${name}`)}
        empty={
          search ? (
            <Empty title="No topic matches" />
          ) : (
            <Empty title="No topics to show" Icon={Layers}>
              Create one here, or run <code>tailrace topic create orders</code>.
            </Empty>
          )
        }
      />
    </Card>
  );
}

function CreateTopic({ onClose }: { onClose(): void }) {
  const create = useChange((field: (name: string) => string) => {
    const config: Record<string, string> = {};
    if (field('retention')) config['retention.ms'] = field('retention');
    if (field('compact')) config['cleanup.policy'] = field('retention') ? 'compact,delete' : 'compact';
    const replicas = field('replicas') ? Number(field('replicas')) : undefined;
    return api.topics.$post({
      json: { name: field('name').trim(), partitions: Number(field('partitions')), replicas, config },
    });
  });
  return (
    <FormDialog
      title="Create a topic"
      action="Create"
      change={create}
      onClose={onClose}
      onSubmit={(field) => create.mutate(field, { onSuccess: ({ name }) => navigate(`/topics/${name}`) })}
    >
      <Field label="Name" name="name" required hint="Letters, digits, dots, underscores and hyphens." />
      <div className="fields">
        <Field label="Partitions" name="partitions" type="number" min={1} defaultValue={1} required />
        <Field label="Replicas" name="replicas" type="number" min={1} placeholder="The cluster's default" />
      </div>
      <Field label="Keep records for" name="retention" placeholder="No limit" hint="Such as 12h or 7d." />
      <label className="row">
        <input type="checkbox" name="compact" /> Compact it, keeping the last record of each key
      </label>
    </FormDialog>
  );
}
