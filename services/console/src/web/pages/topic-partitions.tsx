import { Plus } from 'lucide-react';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { api, useChange, useLive } from '../api.js';
import { BrokerChips, HealthBadge } from '../components/cluster-badges.js';
import { FormDialog } from '../components/dialog.js';
import { Field } from '../components/form.js';
import { Card } from '../components/page.js';
import { Notice } from '../components/states.js';
import { type Column, countColumn, Table } from '../components/table.js';
import { TimeChart } from '../components/time-chart.js';
import { UNKNOWN } from '../format.js';
import { type Described, topicParam, useAlterTopic } from './topic-api.js';

type Partition = Described['partitions'][number];

const COLUMNS: readonly Column<Partition>[] = [
  {
    header: 'Partition',
    widthPx: 110,
    cell: ({ partition }) => partition,
    sortBy: ({ partition }) => partition,
  },
  {
    header: 'State',
    widthPx: 170,
    cell: ({ health }) => <HealthBadge health={health} />,
    sortBy: ({ health }) => Number(health === 'healthy'),
  },
  {
    header: 'Leader',
    widthPx: 100,
    cell: ({ leader }) => (leader === null ? UNKNOWN : <BrokerChips ids={[leader]} />),
    sortBy: ({ leader }) => leader ?? -1,
  },
  { header: 'Replicas', cell: ({ replicas, inSync }) => <BrokerChips ids={replicas} inSync={inSync} /> },
  countColumn('Start offset', 140, ({ startOffset }) => startOffset),
  countColumn('End offset', 140, ({ endOffset }) => endOffset),
];

export function TopicPartitions({ topic }: { topic: Described }) {
  const { name } = topic;
  const rates = useLive(['throughput', 'topic', name], () =>
    api.throughput.topics[':name'].$get(topicParam(name)),
  );
  const { timesMs = [], values = [] } = rates.data ?? {};
  const [isAdding, setAdding] = useState(false);
  const [moving, setMoving] = useState<Partition>();
  const moveColumn: Column<Partition> = {
    header: 'Action',
    widthPx: 100,
    isNumeric: true,
    cell: (partition) => (
      <button
        type="button"
        className="button small"
        aria-label={`Move partition ${partition.partition}`}
        onClick={() => setMoving(partition)}
      >
        Move
      </button>
    ),
  };
  return (
    <>
      <Card title="Records written a second">
        <TimeChart
          label="Records written a second"
          timesMs={timesMs}
          series={[{ label: 'Records', values }]}
        />
      </Card>
      <Card
        title="Partitions"
        actions={
          <button type="button" className="button" onClick={() => setAdding(true)}>
            <Plus /> Add partitions
          </button>
        }
      >
        <Table
          label="Partitions"
          columns={[...COLUMNS, moveColumn]}
          rows={topic.partitions}
          keyOf={({ partition }) => partition}
          empty={null}
        />
      </Card>
      {isAdding && <AddPartitions topic={topic} onClose={() => setAdding(false)} />}
      {moving && <MovePartition topic={topic} state={moving} onClose={() => setMoving(undefined)} />}
    </>
  );
}

function AddPartitions({ topic: { name, partitionCount }, onClose }: { topic: Described; onClose(): void }) {
  const alter = useAlterTopic(name);
  return (
    <FormDialog
      title={`Add partitions to ${name}`}
      action="Add"
      change={alter}
      onClose={onClose}
      onSubmit={(field) => alter.mutate({ partitions: Number(field('total')) }, { onSuccess: onClose })}
    >
      <Field
        label="New total"
        name="total"
        type="number"
        min={partitionCount + 1}
        required
        hint={`It has ${partitionCount} now.`}
      />
      <Notice tone="warning">
        This changes which partition a key goes to, and partitions cannot be removed.
      </Notice>
    </FormDialog>
  );
}

function MovePartition({ topic, state, onClose }: { topic: Described; state: Partition; onClose(): void }) {
  const { partition, replicas, target } = state;
  const move = useChange((ids: string) =>
    api.moves.$post({
      json: { topic: topic.name, partition, replicas: (ids.match(/\d+/g) ?? []).map(Number) },
    }),
  );
  return (
    <FormDialog
      title={`Move ${topic.name}/${partition}`}
      action="Move"
      change={move}
      onClose={onClose}
      onSubmit={(field) =>
        move.mutate(field('brokers'), {
          onSuccess: (moved) => (moved.target.length > 0 ? navigate('/reassignments') : onClose()),
        })
      }
    >
      <Field
        label="Brokers"
        name="brokers"
        required
        pattern="[0-9, ]+"
        defaultValue={(target.length > 0 ? target : replicas).join(', ')}
        hint={`As many ids as it has replicas (${topic.replicaCount}), with the preferred leader first. New replicas catch up before the old ones go.`}
      />
    </FormDialog>
  );
}
