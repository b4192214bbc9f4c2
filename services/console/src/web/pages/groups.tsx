import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Users } from 'lucide-react';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useAddress } from '../address.js';
import { api, type BodyOf, bodyOf, POLL_MS } from '../api.js';
import { SearchBox } from '../components/form.js';
import { GroupBadge, GroupLink, groupHref } from '../components/group-badges.js';
import { Card, Page } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { type Column, countColumn, Table } from '../components/table.js';
import { formatCount, UNKNOWN } from '../format.js';
import { Group } from './group.js';
import { TIME_LAG_COLUMN } from './group-api.js';

type Listed = BodyOf<typeof api.groups.$get>['groups'][number];

const COLUMNS: readonly Column<Listed>[] = [
  { header: 'Name', cell: ({ name }) => <GroupLink name={name} />, sortBy: ({ name }) => name },
  { header: 'State', widthPx: 150, cell: (group) => <GroupBadge {...group} />, sortBy: ({ state }) => state },
  { header: 'Topics', cell: ({ topics }) => topics.join(', ') || UNKNOWN },
  countColumn('Members', 110, ({ memberCount }) => memberCount),
  countColumn('Lag', 140, ({ lag }) => lag),
  TIME_LAG_COLUMN,
];

export function Groups() {
  const name = useAddress().searchParams.get('name');
  return name ? <Group key={name} name={name} /> : <GroupList />;
}

function GroupList() {
  const [search, setSearch] = useState('');
  const list = useQuery({
    queryKey: ['groups', search],
    queryFn: ({ signal }) => bodyOf(api.groups.$get({ query: { search } }, { init: { signal } })),
    refetchInterval: POLL_MS,
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Groups">
      <Loaded query={list}>
        {({ groups, describedCount, problem }) => (
          <Card
            title={formatCount(groups.length, 'group')}
            actions={<SearchBox label="Search groups" value={search} onChange={setSearch} />}
          >
            {problem && <Notice tone="warning">{problem}</Notice>}
            {describedCount < groups.length && (
              <Notice>
                Lag is shown for the first {describedCount} by name. Search to see that of others.
              </Notice>
            )}
            <Table
              label="Groups"
              columns={COLUMNS}
              rows={groups}
              keyOf={({ name }) => name}
              onOpen={({ name }) => navigate(groupHref(name))}
              empty={
                search ? (
                  <Empty title="No group matches" />
                ) : (
                  <Empty title="No groups to show" Icon={Users}>
                    A consumer makes one by joining it: <code>tailrace consume orders --group billing</code>.
                  </Empty>
                )
              }
            />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
