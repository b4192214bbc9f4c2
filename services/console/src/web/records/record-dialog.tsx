import type { Death } from '@tailrace/consumer';
import { useQuery } from '@tanstack/react-query';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RecordDetail } from '../../server/records/views.js';
import { queryOf } from '../address.js';
import { api, bodyOf } from '../api.js';
import { Dialog } from '../components/dialog.js';
import { GroupLink } from '../components/group-badges.js';
import { Loaded, Notice } from '../components/states.js';
import { Visible } from '../components/visible.js';
import { formatCount, formatTime, UNKNOWN } from '../format.js';
import { contentsOf } from './bytes.js';
import { Origin } from './columns.js';
import { Inline, Viewer } from './contents.js';
import { ON_DEMAND } from './queries.js';

export function RecordDialog({ topic, id, onClose }: { topic: string; id: string; onClose(): void }) {
  const [partition = '', offset = ''] = id.split('-');
  const query = { topic, partition, offset };
  const record = useQuery({
    ...ON_DEMAND,
    queryKey: ['record', query],
    queryFn: ({ signal }): Promise<RecordDetail> =>
      bodyOf(api.records.one.$get({ query }, { init: { signal } })),
  });
  const downloadHref = (part: string) => `/api/records/download${queryOf({ ...query, part })}`;
  return (
    <Dialog title={`Offset ${Number(offset)} of partition ${Number(partition)}`} onClose={onClose}>
      <button type="button" className="button small close" aria-label="Close" onClick={onClose}>
        <X />
      </button>
      <div className="record">
        <Loaded query={record}>{(data) => <Detail record={data} downloadHref={downloadHref} />}</Loaded>
      </div>
    </Dialog>
  );
}

interface DetailProps {
  record: RecordDetail;
  downloadHref(part: string): string;
}

function Detail({ record, downloadHref }: DetailProps) {
  const { timestamp, key, value, death } = record;
  return (
    <>
      <dl className="facts">
        <Fact name="Local time">{formatTime(timestamp)}</Fact>
        <Fact name="Timestamp">{timestamp}</Fact>
        {!key?.sizeBytes && (
          <Fact name="Key">
            <Inline excerpt={key} />
          </Fact>
        )}
        {value?.sizeBytes === 0 && (
          <Fact name="Value">
            <Inline excerpt={value} />
          </Fact>
        )}
      </dl>
      {death && <DeathFacts death={death} />}
      {key?.sizeBytes ? <Viewer title="Key" excerpt={key} downloadHref={downloadHref('key')} /> : null}
      {value?.sizeBytes ? (
        <Viewer title="Value" excerpt={value} downloadHref={downloadHref('value')} />
      ) : null}
      {!value && (
        <Notice tone="neutral">
          A tombstone: it has no value, and in a compacted topic it deletes its key.
        </Notice>
      )}
      {record.headerCount > 0 && <Headers record={record} downloadHref={downloadHref} />}
    </>
  );
}

function DeathFacts({ death }: { death: Death }) {
  const { error, attempts, group } = death;
  return (
    <section className="death" aria-label="Dead letter">
      <h3>Dead letter</h3>
      <pre>
        <Visible text={error || 'The letter was too large to hold its error.'} keepsLines />
      </pre>
      <dl className="facts">
        <Fact name="Origin">
          <Origin death={death} />
        </Fact>
        <Fact name="Group">{group ? <GroupLink name={group} /> : UNKNOWN}</Fact>
        <Fact name="Attempts">
          <Visible text={attempts ?? UNKNOWN} />
        </Fact>
      </dl>
    </section>
  );
}

function Headers({ record: { headers, headerCount }, downloadHref }: DetailProps) {
  return (
    <section aria-label="Headers">
      <h3>Headers</h3>
      <dl className="headers">
        {headers.map(({ name, value }, index) => (
          <Fact key={index} name={name}>
            <Inline excerpt={value} />{' '}
            {value && contentsOf(value).isCut && (
              <a href={downloadHref(String(index))} download>
                Download
              </a>
            )}
          </Fact>
        ))}
      </dl>
      {headerCount > headers.length && (
        <p className="muted">
          It has {formatCount(headerCount, 'header')}. <code>tailrace consume --json</code> prints them all.
        </p>
      )}
    </section>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div>
      <dt>
        <Visible text={name} />
      </dt>
      <dd>{children}</dd>
    </div>
  );
}
