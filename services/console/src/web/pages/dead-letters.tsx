import { useInfiniteQuery } from '@tanstack/react-query';
import { MailCheck } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { api, type BodyOf, bodyOf } from '../api.js';
import { Card, Page } from '../components/page.js';
import { Empty, Loaded } from '../components/states.js';
import { type Column, countColumn, Table } from '../components/table.js';
import { Visible } from '../components/visible.js';
import { formatCount, formatNumber, UNKNOWN } from '../format.js';
import { ON_DEMAND } from '../records/queries.js';

const search = api['dead-letters'].$get;
type Found = BodyOf<typeof search>;
type Row = Found['topics'][number];

const hrefOf = ({ name }: Row) => `/dead-letters/${name}`;

const COLUMNS: readonly Column<Row>[] = [
  {
    header: 'Topic',
    widthPx: 240,
    cell: (row) => <Link href={hrefOf(row)}>{row.name}</Link>,
    sortBy: ({ name }) => name,
  },
  countColumn('Records', 110, ({ offsetCount }) => offsetCount),
  { header: 'Latest from', widthPx: 200, cell: ({ latest }) => <Visible text={latest?.topic ?? UNKNOWN} /> },
  {
    header: 'Latest error',
    cell: ({ latest, problem }) =>
      latest ? (
        <Visible text={latest.error ?? ''} />
      ) : (
        <span className="absent">{problem ?? 'No letters'}</span>
      ),
  },
];

export function DeadLetters() {
  const found = useInfiniteQuery({
    ...ON_DEMAND,
    queryKey: ['dead-letters'],
    queryFn: ({ pageParam, signal }) =>
      bodyOf(search({ query: { skip: String(pageParam) } }, { init: { signal } })),
    initialPageParam: 0,
    getNextPageParam: ({ checkedCount, candidateCount }) =>
      checkedCount < candidateCount ? checkedCount : null,
  });
  return (
    <Page
      title="Dead letters"
      description="Records that a consumer gave up on, and set aside in a topic of their own."
    >
      <Loaded query={found}>
        {({ pages }) => {
          const topics = pages.flatMap((page) => page.topics);
          return (
            <Card title={formatCount(topics.length, 'dead-letter topic')}>
              <div className="listing">
                <Table
                  label="Dead-letter topics"
                  columns={COLUMNS}
                  rows={topics}
                  keyOf={({ name }) => name}
                  onOpen={(row) => navigate(hrefOf(row))}
                  empty={
                    <Empty title="No dead letters found" Icon={MailCheck}>
                      Give <code>consumer.run</code> a <code>deadLetterTopic</code>, and records that keep
                      failing go there.
                    </Empty>
                  }
                />
                <footer className="row">
                  <p className="muted grow" role="status">
                    {progressOf(pages)}
                  </p>
                  {found.hasNextPage && (
                    <button
                      type="button"
                      className="button small"
                      aria-busy={found.isFetching}
                      onClick={() => found.fetchNextPage()}
                    >
                      Check more topics
                    </button>
                  )}
                </footer>
              </div>
            </Card>
          );
        }}
      </Loaded>
    </Page>
  );
}

function progressOf(pages: readonly Found[]): string {
  const { checkedCount, candidateCount } = pages.at(-1) as Found;
  const unreadableCount = pages.reduce((sum, page) => sum + page.unreadableCount, 0);
  const share = checkedCount < candidateCount ? `${formatNumber(checkedCount)} of ` : '';
  const unreadable = unreadableCount > 0 ? ` ${formatNumber(unreadableCount)} could not be read.` : '';
  return `Checked the newest records of ${share}${formatCount(candidateCount, 'topic')}.${unreadable}`;
}
