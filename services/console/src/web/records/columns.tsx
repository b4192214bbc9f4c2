import type { Death } from '@tailrace/consumer';
import { Link } from 'wouter';
import type { RecordRow } from '../../server/records/views.js';
import { Badge } from '../components/page.js';
import type { Column } from '../components/table.js';
import { Visible } from '../components/visible.js';
import { formatBytes, formatTime, UNKNOWN } from '../format.js';
import { Inline } from './contents.js';
import { recordHref } from './view.js';

const TIME: Column<RecordRow> = {
  header: 'Time',
  widthPx: 228,
  cell: ({ timestamp }) => <span className="muted">{formatTime(timestamp)}</span>,
};
const KEY: Column<RecordRow> = { header: 'Key', widthPx: 140, cell: ({ key }) => <Inline excerpt={key} /> };

export const RECORD_COLUMNS: readonly Column<RecordRow>[] = [
  { header: 'Partition', widthPx: 88, isNumeric: true, cell: ({ partition }) => partition },
  { header: 'Offset', widthPx: 112, isNumeric: true, cell: ({ offset }) => offset },
  TIME,
  KEY,
  { header: 'Value', cell: ({ value }) => (value ? <Inline excerpt={value} /> : <Badge>Tombstone</Badge>) },
  {
    header: 'Size',
    widthPx: 100,
    isNumeric: true,
    cell: ({ value }) => (value ? formatBytes(value.sizeBytes) : UNKNOWN),
  },
];

export const LETTER_COLUMNS: readonly Column<RecordRow>[] = [
  TIME,
  KEY,
  {
    header: 'Error',
    cell: ({ death }) =>
      death ? <Visible text={death.error ?? ''} /> : <span className="absent">Not a dead letter</span>,
  },
  { header: 'Origin', widthPx: 200, cell: ({ death }) => (death ? <Origin death={death} /> : UNKNOWN) },
  {
    header: 'Attempts',
    widthPx: 96,
    isNumeric: true,
    cell: ({ death }) => <Visible text={death?.attempts ?? UNKNOWN} />,
  },
];

export function Origin({ death }: { death: Death }) {
  const at = { topic: death.topic ?? '', partition: death.partition ?? '', offset: death.offset ?? '' };
  return (
    <Link href={recordHref(at)}>
      <Visible text={`${at.topic}/${at.partition} at ${at.offset}`} />
    </Link>
  );
}
