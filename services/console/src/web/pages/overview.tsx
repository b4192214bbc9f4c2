import type { ClusterDescription, PartitionSample } from '@tailrace/admin';
import { Activity } from 'lucide-react';
import { Fragment } from 'react';
import { Link } from 'wouter';
import { api, type BodyOf, useLive } from '../api.js';
import { BrokerTable } from '../components/broker-table.js';
import { TopicLink } from '../components/cluster-badges.js';
import { Badge, Card, Page, Stat, Stats, type Tone } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { TimeChart } from '../components/time-chart.js';
import { formatCompact, formatCount, formatNumber } from '../format.js';

type Throughput = BodyOf<typeof api.throughput.$get>;

const NAMED_PARTITIONS = 5;
/** More lines than this cannot be told apart. */
const MAX_CHARTED_BROKERS = 5;

export function Overview() {
  const cluster = useLive(['cluster'], () => api.cluster.$get());
  const throughput = useLive(['throughput'], () => api.throughput.$get());
  const known = cluster.error ? undefined : cluster.data;
  return (
    <Page
      title="Overview"
      badge={known && <Verdict cluster={known} />}
      description={known && `Cluster ${known.id}`}
    >
      <Loaded query={cluster}>
        {(data) => (
          <>
            <Problems cluster={data} />
            <Figures cluster={data} perSecond={throughput.data?.total.at(-1)} />
            <div className="main-and-side">
              <Card title="Records written a second">
                <WriteChart throughput={throughput.data} />
              </Card>
              <Card title="Busiest topics">
                <Busiest topics={throughput.data?.busiest ?? []} />
              </Card>
            </div>
            <Card title="Brokers">
              <BrokerTable brokers={data.brokers} />
            </Card>
            <Controllers active={data.controller} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Verdict({ cluster }: { cluster: ClusterDescription }) {
  const { healthy, needsRecovery, offline, belowMinimum } = cluster;
  if (healthy) return <Badge tone="good">Healthy</Badge>;
  const isFailing = needsRecovery || offline.count + belowMinimum.count > 0;
  return isFailing ? <Badge tone="bad">Unhealthy</Badge> : <Badge tone="warning">Degraded</Badge>;
}

function Problems({ cluster }: { cluster: ClusterDescription }) {
  const { needsRecovery, brokers, offline, belowMinimum, underReplicated } = cluster;
  if (needsRecovery) {
    return (
      <Notice tone="bad">
        <strong>The controllers' metadata is lost or out of date.</strong> When every broker is running, run{' '}
        <code>tailrace cluster recover</code>.
      </Notice>
    );
  }
  const down = brokers.filter(({ live }) => !live).map(({ id }) => id);
  return (
    <>
      {down.length > 0 && (
        <Notice tone="bad">
          <strong>
            {down.length === 1 ? `Broker ${down} is down.` : `Brokers ${down.join(', ')} are down.`}
          </strong>{' '}
          Start what is down. For a broker that is gone for good, run <code>tailrace cluster remove</code>.
        </Notice>
      )}
      <Troubled tone="bad" sample={offline} trouble="offline" />
      <Troubled tone="bad" sample={belowMinimum} trouble="refusing writes, with too few replicas in sync" />
      <Troubled tone="warning" sample={underReplicated} trouble="under-replicated" />
    </>
  );
}

function Troubled({ tone, sample, trouble }: { tone: Tone; sample: PartitionSample; trouble: string }) {
  if (sample.count === 0) return null;
  const named = sample.partitions.slice(0, NAMED_PARTITIONS);
  return (
    <Notice tone={tone}>
      <strong>
        {formatCount(sample.count, 'partition')} {sample.count === 1 ? 'is' : 'are'} {trouble}
        {named.length > 0 && ':'}
      </strong>
      {named.map(({ topic, partition }, index) => (
        <Fragment key={`${topic}/${partition}`}>
          {index > 0 && ','} <Link href={`/topics/${topic}`}>{`${topic}/${partition}`}</Link>
        </Fragment>
      ))}
      {named.length > 0 &&
        sample.count > named.length &&
        ` and ${formatNumber(sample.count - named.length)} more`}
    </Notice>
  );
}

function Figures({
  cluster,
  perSecond,
}: {
  cluster: ClusterDescription;
  perSecond: number | null | undefined;
}) {
  const {
    brokers,
    topicCount,
    partitionCount,
    movingPartitionCount: moving,
    underReplicated,
    offline,
  } = cluster;
  const liveCount = brokers.filter(({ live }) => live).length;
  const toneIf = (isTrouble: boolean, tone: Tone) => (isTrouble ? tone : 'neutral');
  return (
    <Stats>
      <Stat label="Records a second" value={formatCompact(perSecond)} />
      <Stat
        label="Live brokers"
        value={`${liveCount} of ${brokers.length}`}
        tone={toneIf(liveCount < brokers.length, 'bad')}
      />
      <Stat label="Topics" value={formatNumber(topicCount)} />
      <Stat
        label="Partitions"
        value={formatNumber(partitionCount)}
        note={
          moving > 0 ? <Link href="/reassignments">{formatNumber(moving)} moving</Link> : 'With internal ones'
        }
      />
      <Stat
        label="Under-replicated"
        value={formatNumber(underReplicated.count)}
        tone={toneIf(underReplicated.count > 0, 'warning')}
      />
      <Stat label="Offline" value={formatNumber(offline.count)} tone={toneIf(offline.count > 0, 'bad')} />
    </Stats>
  );
}

function WriteChart({ throughput }: { throughput: Throughput | undefined }) {
  const { timesMs = [], total = [], brokers = [] } = throughput ?? {};
  const charted = brokers.length > 1 && brokers.length <= MAX_CHARTED_BROKERS ? brokers : [];
  const series = charted.map(({ id, values }) => ({ label: `Broker ${id}`, values }));
  return (
    <TimeChart
      label="Records written a second"
      timesMs={timesMs}
      series={[{ label: 'Total', values: total }, ...series]}
    />
  );
}

function Busiest({ topics }: { topics: Throughput['busiest'] }) {
  if (topics.length === 0) return <Empty title="No writes right now" Icon={Activity} />;
  return (
    <ol className="card-body ranking">
      {topics.map(({ name, perSecond }) => (
        <li key={name}>
          <TopicLink name={name} />
          <span className="muted">{formatCompact(perSecond)}/s</span>
          <progress aria-hidden value={Number(perSecond)} max={Number(topics[0]?.perSecond)} />
        </li>
      ))}
    </ol>
  );
}

function Controllers({ active }: { active: string }) {
  const { data = [] } = useLive(['controllers'], () => api.cluster.controllers.$get());
  return (
    <Card title="Controllers">
      <ul className="card-body controllers">
        <li>
          <span className="mono">{active}</span> <Badge tone="good">Active</Badge>
        </li>
        {data.map(
          ({ address, isServing }) =>
            address !== active && (
              <li key={address}>
                <span className="mono">{address}</span>{' '}
                {isServing ? <Badge tone="info">Serving</Badge> : <Badge tone="bad">Not answering</Badge>}
              </li>
            ),
        )}
      </ul>
    </Card>
  );
}
