import { printable } from '@tailrace/errors';
import { History, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { api, useChange, useLive } from '../api.js';
import { Confirm } from '../components/dialog.js';
import { GroupBadge } from '../components/group-badges.js';
import { Card, Page, Stat, Stats } from '../components/page.js';
import { Loaded, Notice } from '../components/states.js';
import { TimeChart } from '../components/time-chart.js';
import { formatCount, formatNumber } from '../format.js';
import { type DescribedGroup, formatTimeLag, liveCountOf } from './group-api.js';
import { ResetDialog, StopMembers } from './group-reset.js';
import { GroupMembers, GroupPartitions, StuckRecords } from './group-tables.js';

/** Samples further apart than this are not joined by a line. */
const MAX_STEP_MS = 30_000;

export function Group({ name }: { name: string }) {
  const group = useLive(['group', name], () => api.groups.one.$get({ query: { name } }));
  const [dialog, setDialog] = useState<'reset' | 'delete'>();
  const [resetCount, setResetCount] = useState<number>();
  const close = () => setDialog(undefined);
  const known = group.error ? undefined : group.data;
  return (
    <Page
      title={printable(name)}
      parent={{ href: '/groups', label: 'Groups' }}
      badge={
        known && <GroupBadge state={known.state} isStuck={known.partitions.some(({ stuck }) => stuck)} />
      }
      actions={
        known && (
          <>
            <button type="button" className="button" onClick={() => setDialog('reset')}>
              <History /> Reset offsets
            </button>
            <button type="button" className="button" onClick={() => setDialog('delete')}>
              <Trash2 /> Delete group
            </button>
          </>
        )
      }
    >
      {resetCount !== undefined && <Notice tone="good">Reset {formatCount(resetCount, 'partition')}.</Notice>}
      <Loaded query={group}>
        {(data) => (
          <>
            <Figures group={data} />
            <StuckRecords group={data} />
            <LagChart history={data.history} />
            <GroupPartitions group={data} />
            <GroupMembers group={data} />
            {dialog === 'delete' && <DeleteGroup group={data} onClose={close} />}
            {dialog === 'reset' && (
              <ResetDialog
                group={data}
                onClose={close}
                onReset={(count) => {
                  setResetCount(count);
                  close();
                }}
              />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({ group: { lag, lagMs, memberCount, partitions } }: { group: DescribedGroup }) {
  const topicCount = new Set(partitions.map(({ topic }) => topic)).size;
  return (
    <Stats>
      <Stat
        label="Lag"
        value={formatNumber(lag)}
        note={lag === null ? 'A leader is not answering' : 'Offsets yet to be handled'}
      />
      <Stat label="Time behind" value={formatTimeLag(lagMs)} note="Age of the oldest of them" />
      <Stat label="Members" value={formatNumber(memberCount)} />
      <Stat
        label="Partitions"
        value={formatNumber(partitions.length)}
        note={`Of ${formatCount(topicCount, 'topic')}`}
      />
    </Stats>
  );
}

function LagChart({ history }: Pick<DescribedGroup, 'history'>) {
  const points = history.flatMap((sample, index) => {
    const isAfterGap = sample.timeMs - (history[index - 1]?.timeMs ?? Infinity) > MAX_STEP_MS;
    return isAfterGap ? [{ timeMs: sample.timeMs - 1, lag: null }, sample] : [sample];
  });
  return (
    <Card title="Lag over time">
      <TimeChart
        label="Lag over time"
        timesMs={points.map(({ timeMs }) => timeMs)}
        series={[{ label: 'Lag', values: points.map(({ lag }) => lag) }]}
      />
    </Card>
  );
}

function DeleteGroup({ group: { name, members }, onClose }: { group: DescribedGroup; onClose(): void }) {
  const remove = useChange(() => api.groups.one.$delete({ query: { name } }));
  return (
    <Confirm
      title={`Delete ${printable(name)}?`}
      action="Delete"
      mustType={printable(name)}
      change={remove}
      onClose={onClose}
      onConfirm={() => remove.mutate(undefined, { onSuccess: () => navigate('/groups') })}
    >
      <div className="form">
        <p>Its offsets are deleted for good. A consumer that joins it later starts as in a new group.</p>
        <StopMembers count={liveCountOf(members)} />
      </div>
    </Confirm>
  );
}
