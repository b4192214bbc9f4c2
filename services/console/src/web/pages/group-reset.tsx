import type { OffsetChange } from '@tailrace/admin';
import { printable } from '@tailrace/errors';
import { useState } from 'react';
import { api, useChange } from '../api.js';
import { FormDialog } from '../components/dialog.js';
import { Field } from '../components/form.js';
import { PositionField, type PositionKind, positionOf } from '../components/position-field.js';
import { Select } from '../components/select.js';
import { Notice } from '../components/states.js';
import { type Column, countColumn, Table } from '../components/table.js';
import { formatCount, formatNumber, UNKNOWN } from '../format.js';
import { type DescribedGroup, liveCountOf } from './group-api.js';
import { nameOf } from './group-tables.js';

const TARGETS = [
  ['earliest', 'The earliest record'],
  ['latest', 'The end'],
  ['time', 'A time'],
  ['offset', 'An offset'],
] as const;

const COLUMNS: readonly Column<OffsetChange>[] = [
  { header: 'Partition', cell: nameOf },
  countColumn('Now', 130, ({ oldOffset }) => oldOffset),
  countColumn('After', 130, ({ newOffset }) => newOffset),
  {
    header: 'Change',
    widthPx: 130,
    isNumeric: true,
    cell: ({ difference }) =>
      difference === null ? UNKNOWN : `${difference > 0 ? '+' : ''}${formatNumber(difference)}`,
  },
];

interface ResetProps {
  group: DescribedGroup;
  onReset(partitionCount: number): void;
  onClose(): void;
}

export function ResetDialog({ group, onReset, onClose }: ResetProps) {
  const [kind, setKind] = useState<PositionKind>('earliest');
  const [at, setAt] = useState('');
  const [topic, setTopic] = useState('');
  const [partition, setPartition] = useState('');
  const call = (execute: boolean) =>
    api.groups.reset.$post({
      json: {
        group: group.name,
        topic: topic || undefined,
        partition: topic && partition ? Number(partition) : undefined,
        to: kind === 'offset' || kind === 'time' ? positionOf(kind, at) : kind,
        execute,
      },
    });
  const preview = useChange(() => call(false));
  const reset = useChange(() => call(true));
  const liveCount = liveCountOf(group.members);

  if (preview.data) {
    const { partitions } = preview.data;
    return (
      <FormDialog
        key="confirm"
        title={`Reset ${formatCount(partitions.length, 'partition')} of ${printable(group.name)}?`}
        action="Reset"
        isDestructive
        isDisabled={liveCount > 0}
        change={reset}
        onClose={onClose}
        onSubmit={() => reset.mutate(undefined, { onSuccess: (done) => onReset(done.partitions.length) })}
      >
        <p>{effectOf(partitions)}</p>
        <div className="preview">
          <Table label="New offsets" columns={COLUMNS} rows={partitions} keyOf={nameOf} empty={null} />
        </div>
        <StopMembers count={liveCount} />
      </FormDialog>
    );
  }

  const topics = [...new Set(group.partitions.map((each) => each.topic))];
  return (
    <FormDialog
      title="Reset offsets"
      action="Preview"
      change={preview}
      onClose={onClose}
      onSubmit={() => preview.mutate()}
    >
      <div className="fields">
        <Select
          label="Move to"
          options={TARGETS}
          value={kind}
          onChange={(next) => {
            setKind(next);
            setAt('');
          }}
        />
        <PositionField kind={kind} at={at} onChange={setAt} />
      </div>
      <div className="fields">
        <Select
          label="Topic"
          options={[['', 'All of its topics'], ...topics.map((name) => [name, name] as const)]}
          value={topic}
          onChange={setTopic}
        />
        {topic && (
          <Field
            label="Partition"
            type="number"
            min={0}
            placeholder="All"
            value={partition}
            onChange={(event) => setPartition(event.target.value)}
          />
        )}
      </div>
      <StopMembers count={liveCount} />
    </FormDialog>
  );
}

function effectOf(changes: readonly OffsetChange[]): string {
  const total = (sign: number) =>
    formatCount(
      changes.reduce((sum, { difference }) => sum + Math.max(0, sign * (difference ?? 0)), 0),
      'offset',
    );
  return `The group will handle ${total(-1)} again, and skip ${total(1)}. Nothing has changed yet.`;
}

export function StopMembers({ count }: { count: number }) {
  if (count === 0) return null;
  return (
    <Notice tone="warning">
      <strong>The group is active.</strong> Stop its {formatCount(count, 'consumer')} first, since a running
      one would commit over the change.
    </Notice>
  );
}
