import { Users } from 'lucide-react';
import { useMemo, useState } from 'react';
import { Link } from 'wouter';
import { TopicLink } from '../components/cluster-badges.js';
import { matching, SearchBox } from '../components/form.js';
import { Badge, Card } from '../components/page.js';
import { Empty } from '../components/states.js';
import { type Column, countColumn, Table } from '../components/table.js';
import { Visible } from '../components/visible.js';
import { formatTime, UNKNOWN } from '../format.js';
import { recordHref } from '../records/view.js';
import { type DescribedGroup, TIME_LAG_COLUMN } from './group-api.js';

type Partition = DescribedGroup['partitions'][number];
type Member = DescribedGroup['members'][number];
type Stuck = Partition & NonNullable<Partition['stuck']>;

export const nameOf = ({ topic, partition }: Pick<Partition, 'topic' | 'partition'>) =>
  `${topic}/${partition}`;

function textColumn<Row>(header: string, textOf: (row: Row) => string | null): Column<Row> {
  return {
    header,
    cell: (row) => <Visible text={textOf(row) ?? UNKNOWN} />,
    sortBy: (row) => textOf(row) ?? '',
  };
}

const PARTITION_COLUMNS: readonly Column<Partition>[] = [
  { header: 'Topic', cell: ({ topic }) => <TopicLink name={topic} />, sortBy: ({ topic }) => topic },
  countColumn('Partition', 104, ({ partition }) => partition),
  countColumn('Committed', 130, ({ committedOffset }) => committedOffset),
  countColumn('End', 130, ({ endOffset }) => endOffset),
  countColumn('Lag', 120, ({ lag }) => lag),
  TIME_LAG_COLUMN,
  {
    header: 'Member',
    cell: (row) => troubleOf(row) ?? <Visible text={row.owner ?? UNKNOWN} />,
    sortBy: ({ owner }) => owner ?? '',
  },
];

function troubleOf({ committedOffset, startOffset, endOffset, stableOffset }: Partition) {
  if (startOffset === null || endOffset === null) return <Badge tone="bad">No leader</Badge>;
  if (committedOffset === null) return undefined;
  if (committedOffset === stableOffset) return <Badge tone="info">At an open transaction</Badge>;
  if (committedOffset < startOffset) return <Badge tone="warning">Records lost unread</Badge>;
  return committedOffset > endOffset ? <Badge tone="warning">Past the end</Badge> : undefined;
}

export function GroupPartitions({ group: { partitions } }: { group: DescribedGroup }) {
  const [search, setSearch] = useState('');
  const rows = useMemo(
    () => matching(partitions, search, (row) => `${nameOf(row)} ${row.owner ?? ''}`),
    [partitions, search],
  );
  return (
    <Card
      title="Partitions"
      actions={<SearchBox label="Search by topic or member" value={search} onChange={setSearch} />}
    >
      <Table
        label="Partitions"
        columns={PARTITION_COLUMNS}
        rows={rows}
        keyOf={nameOf}
        empty={<Empty title={search ? 'No partition matches' : 'No partitions to show'} />}
      />
    </Card>
  );
}

const MEMBER_COLUMNS: readonly Column<Member>[] = [
  textColumn('Member', ({ id }) => id),
  textColumn('Client', ({ clientId }) => clientId),
  textColumn('Instance', ({ instanceId }) => instanceId),
  textColumn('Address', ({ away, address }) => (away ? 'Away' : address)),
  countColumn('Partitions', 120, ({ partitionCount }) => partitionCount),
];

export function GroupMembers({ group: { members } }: { group: DescribedGroup }) {
  return (
    <Card title="Members">
      <Table
        label="Members"
        columns={MEMBER_COLUMNS}
        rows={members}
        keyOf={({ id }) => id}
        empty={
          <Empty title="No consumer is running" Icon={Users}>
            The group keeps its offsets, and the next to join goes on from them.
          </Empty>
        }
      />
    </Card>
  );
}

const STUCK_COLUMNS: readonly Column<Stuck>[] = [
  {
    header: 'Record',
    widthPx: 240,
    cell: (row) => <Link href={recordHref(row)}>{`${nameOf(row)} at ${row.offset}`}</Link>,
  },
  textColumn('Last error', ({ lastError }) => lastError),
  { header: 'Since', widthPx: 228, cell: ({ sinceMs }) => formatTime(sinceMs) },
  countColumn('Attempts', 110, ({ attempts }) => attempts),
];

export function StuckRecords({ group: { partitions } }: { group: DescribedGroup }) {
  const rows = partitions.flatMap((row) => (row.stuck ? [{ ...row, ...row.stuck }] : []));
  if (rows.length === 0) return null;
  return (
    <Card title="Records that hold the group up">
      <Table label="Stuck records" columns={STUCK_COLUMNS} rows={rows} keyOf={nameOf} empty={null} />
    </Card>
  );
}
