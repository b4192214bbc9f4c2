import { ChevronLeft, ChevronRight, Radio, SearchX, Unplug } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { RecordPage } from '../../server/records/page.js';
import type { RecordRow } from '../../server/records/views.js';
import { Badge } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { type Column, Table } from '../components/table.js';
import { formatCount, formatNumber } from '../format.js';
import { TAIL_RECORDS, usePage, useTail } from './queries.js';
import { hrefOf, recordId, requestOf, type View } from './view.js';

interface ListingProps {
  topic: string;
  view: View;
  columns: readonly Column<RecordRow>[];
}

export function PagedRecords({ topic, view, columns, whenEmpty }: ListingProps & { whenEmpty: ReactNode }) {
  const way = view.turn?.way ?? 'next';
  const query = usePage(requestOf(topic, view), way === 'previous');
  const { data, isFetching, error } = query;
  const hrefTo = (to: typeof way, { start, end }: RecordPage) =>
    hrefOf({ ...view, turn: { way: to, bookmark: to === 'next' ? end : start } });

  // Each scan is bounded, so a long search is one page after another until something is found.
  const [isSearching, setSearching] = useState(false);
  const onward = data?.isCutShort && data.records.length === 0 && !error ? hrefTo(way, data) : undefined;
  useEffect(() => {
    if (!isSearching || isFetching) return;
    if (onward) navigate(onward, { replace: true });
    else setSearching(false);
  }, [isSearching, isFetching, onward]);

  const emptyState = ({ offsets, away }: RecordPage) => {
    if (onward) {
      return (
        <Empty title={isSearching ? 'Searching…' : 'Nothing found so far'} Icon={SearchX}>
          <p>A scan stops after a few seconds, and there is more to look through.</p>
          <button type="button" className="button" onClick={() => setSearching(!isSearching)}>
            {isSearching ? 'Stop searching' : 'Keep searching'}
          </button>
        </Empty>
      );
    }
    if (view.filter)
      return <Empty title={view.turn ? 'No more records match' : 'No record matches'} Icon={SearchX} />;
    if (offsets.before + offsets.beyond > 0) return <Empty title="No records from here on" />;
    return away.count > 0 ? <Empty title="No records can be read now" Icon={Unplug} /> : whenEmpty;
  };

  return (
    <Loaded query={query}>
      {(page) => (
        <div className="listing">
          <Gaps page={page} view={view} />
          <Records
            key={page.records.length > 0 ? page.start : ''}
            page={page}
            view={view}
            columns={columns}
            empty={emptyState(page)}
          />
          <Footer view={view} status={isFetching && !isSearching ? 'Reading…' : statusOf(page, view)}>
            <button
              type="button"
              className="button small"
              disabled={page.offsets.before === 0}
              onClick={() => navigate(hrefTo('previous', page))}
            >
              <ChevronLeft /> {view.from === 'latest' ? 'Newer' : 'Older'}
            </button>
            <button
              type="button"
              className="button small"
              disabled={page.offsets.beyond === 0}
              onClick={() => navigate(hrefTo('next', page))}
            >
              {view.from === 'latest' ? 'Older' : 'Newer'} <ChevronRight />
            </button>
          </Footer>
        </div>
      )}
    </Loaded>
  );
}

function statusOf({ records, offsets, isCutShort }: RecordPage, { filter, from }: View): string {
  const shown = `${formatCount(records.length, 'record')}, ${from === 'latest' ? 'newest' : 'oldest'} first.`;
  if (!filter) return isCutShort ? `${shown} Time ran out before every partition had been compared.` : shown;
  const searched = `Looked through ${formatCount(offsets.passed, 'offset')}`;
  return `${shown} ${searched}, with ${offsets.beyond > 0 ? formatNumber(offsets.beyond) : 'none'} to go.`;
}

export function LiveRecords({ topic, view, columns, isPaused }: ListingProps & { isPaused: boolean }) {
  const query = useTail(requestOf(topic, view), isPaused);
  const waiting = (
    <Empty title={view.filter ? 'Waiting for a record that matches' : 'Waiting for records'} Icon={Radio}>
      They appear here as they are written.
    </Empty>
  );
  return (
    <Loaded query={query}>
      {(tail) => {
        const { records, skippedCount } = tail;
        const shown = `${records.length < TAIL_RECORDS ? '' : 'The last '}${formatCount(records.length, 'record')}, newest first.`;
        const skipped = skippedCount > 0 ? ` Skipped ${formatCount(skippedCount, 'offset')} to keep up.` : '';
        return (
          <div className="listing">
            <Gaps page={tail} view={view} />
            <Records page={tail} view={view} columns={columns} empty={waiting} />
            <Footer view={view} status={shown + skipped}>
              {isPaused && <Badge>Paused</Badge>}
              {!isPaused &&
                (query.error ? <Badge tone="warning">Trying again</Badge> : <Badge tone="good">Live</Badge>)}
            </Footer>
          </div>
        );
      }}
    </Loaded>
  );
}

function Records({
  page,
  view,
  ...table
}: Omit<ListingProps, 'topic'> & { page: RecordPage; empty: ReactNode }) {
  const open = (row: RecordRow) => navigate(hrefOf({ ...view, record: recordId(row) }));
  return <Table {...table} label="Records" rows={page.records} keyOf={recordId} onOpen={open} />;
}

/** What the page could not read. */
function Gaps({ page: { away, heldBackCount }, view }: { page: RecordPage; view: View }) {
  const more = away.count - away.partitions.length;
  return (
    <>
      {away.count > 0 && (
        <Notice tone="warning">
          <strong>
            {away.count === 1 ? 'Partition' : 'Partitions'} {away.partitions.join(', ')}
            {more > 0 && ` and ${formatNumber(more)} more`} cannot be read.
          </strong>{' '}
          The leader is not answering.{view.isLive && ' The tail will go on from where it was.'}
        </Notice>
      )}
      {heldBackCount > 0 && (
        <Notice>An open transaction holds back {formatCount(heldBackCount, 'offset')}.</Notice>
      )}
    </>
  );
}

function Footer({ view, status, children }: { view: View; status: string; children: ReactNode }) {
  return (
    <footer className="row">
      <p className="muted grow" role={view.isLive ? undefined : 'status'}>
        {status}
      </p>
      <label className="row muted">
        <input
          type="checkbox"
          checked={view.isUncommitted}
          onChange={(event) => navigate(hrefOf({ ...view, isUncommitted: event.target.checked }))}
        />
        Show uncommitted
      </label>
      {children}
    </footer>
  );
}
