import type { GroupSummary } from '@tailrace/admin';
import { Link } from 'wouter';
import { queryOf } from '../address.js';
import { Badge, type Tone } from './page.js';
import { Visible } from './visible.js';

const STATES: Record<GroupSummary['state'], readonly [Tone, string]> = {
  stable: ['good', 'Stable'],
  rebalancing: ['info', 'Rebalancing'],
  empty: ['neutral', 'No members'],
};

/** The name is in the query, since it may be one that a path cannot hold, such as `..`. */
export function groupHref(name: string): string {
  return `/groups${queryOf({ name })}`;
}

export function GroupLink({ name }: { name: string }) {
  return (
    <Link href={groupHref(name)}>
      <Visible text={name} />
    </Link>
  );
}

export function GroupBadge({ state, isStuck }: { state: GroupSummary['state']; isStuck: boolean }) {
  const [tone, words] = isStuck ? (['bad', 'Stuck'] as const) : STATES[state];
  return <Badge tone={tone}>{words}</Badge>;
}
