import type { BrokerState } from '@tailrace/admin';
import { Link } from 'wouter';
import type { PartitionHealth } from '../../server/partition-health.js';
import { Badge, type Tone } from './page.js';

const HEALTH: Record<PartitionHealth, readonly [Tone, string]> = {
  offline: ['bad', 'Offline'],
  'under-replicated': ['warning', 'Under-replicated'],
  moving: ['info', 'Moving'],
  healthy: ['good', 'Healthy'],
};

export function HealthBadge({ health }: { health: PartitionHealth }) {
  const [tone, words] = HEALTH[health];
  return <Badge tone={tone}>{words}</Badge>;
}

export function BrokerBadge({ broker: { live, draining } }: { broker: BrokerState }) {
  if (!live) return <Badge tone="bad">Down</Badge>;
  return draining ? <Badge tone="info">Draining</Badge> : <Badge tone="good">Live</Badge>;
}

export function TopicLink({ name }: { name: string }) {
  return <Link href={`/topics/${name}`}>{name}</Link>;
}

/** Brokers' ids, each a link. Those that are not in `inSync` stand out. */
export function BrokerChips({ ids, inSync = ids }: { ids: readonly number[]; inSync?: readonly number[] }) {
  return ids.map((id) => {
    const label = `Broker ${id}${inSync.includes(id) ? '' : ', out of sync'}`;
    return (
      <Link
        key={id}
        href={`/brokers/${id}`}
        className={`chip ${inSync.includes(id) ? 'neutral' : 'warning'}`}
        aria-label={label}
        title={label}
      >
        {id}
      </Link>
    );
  });
}
