import { ArrowLeftRight, Scale } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { api, type BodyOf, useChange, useLive } from '../api.js';
import { BrokerChips } from '../components/cluster-badges.js';
import { Confirm, FormDialog } from '../components/dialog.js';
import { Card, Page } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { type Column, Table } from '../components/table.js';
import { formatCount } from '../format.js';

type Move = BodyOf<typeof api.moves.$get>[number];

const nameOf = ({ topic, partition }: Move) => `${topic}/${partition}`;

const COLUMNS: readonly Column<Move>[] = [
  { header: 'Partition', cell: (move) => <Link href={`/topics/${move.topic}`}>{nameOf(move)}</Link> },
  { header: 'From', widthPx: 140, cell: ({ origin }) => <BrokerChips ids={origin} /> },
  {
    header: 'To',
    widthPx: 140,
    cell: ({ target, progress }) => (
      <BrokerChips
        ids={target}
        inSync={progress.filter(({ inSync }) => inSync).map(({ broker }) => broker)}
      />
    ),
  },
  { header: 'Progress', widthPx: 380, cell: (move) => <Progress move={move} /> },
];

/** Of the replica that has furthest to go. */
function Progress({ move }: { move: Move }) {
  const { progress, recordCount } = move;
  const behind = progress.map(({ recordsBehind }) => recordsBehind);
  if (recordCount === null || behind.includes(null))
    return <span className="muted">Waiting for the leader</span>;
  const left = Math.max(...behind.map(Number));
  const done = Math.max(0, 1 - left / Math.max(recordCount, 1));
  return (
    <span className="progress">
      <progress aria-label={`Progress of ${nameOf(move)}`} value={done} />
      {Math.floor(done * 100)}%{' '}
      <span className="muted">
        {left > 0 ? `${formatCount(left, 'record')} to go` : 'Waiting to be in sync'}
      </span>
    </span>
  );
}

export function Reassignments() {
  const moves = useLive(['moves'], () => api.moves.$get());
  const [cancelling, setCancelling] = useState<Move>();
  const [isAsking, setAsking] = useState(false);
  const rebalance = useChange(() => api.moves.rebalance.$post());
  const cancelColumn: Column<Move> = {
    header: 'Action',
    widthPx: 104,
    isNumeric: true,
    cell: (move) => (
      <button
        type="button"
        className="button small"
        aria-label={`Cancel the move of ${nameOf(move)}`}
        onClick={() => setCancelling(move)}
      >
        Cancel
      </button>
    ),
  };
  return (
    <Page
      title="Reassignments"
      actions={
        <button type="button" className="button" onClick={() => setAsking(true)}>
          <Scale /> Rebalance
        </button>
      }
    >
      {rebalance.data && (
        <Notice tone="good">
          The rebalance set {formatCount(rebalance.data.movingPartitionCount, 'partition')} moving, and
          changed {formatCount(rebalance.data.preferredLeadersChanged, 'preferred leader')}.
        </Notice>
      )}
      <Loaded query={moves}>
        {(rows) => (
          <Card title={`${formatCount(rows.length, 'partition')} moving`}>
            <Table
              label="Moves"
              columns={[...COLUMNS, cancelColumn]}
              rows={rows}
              keyOf={nameOf}
              empty={
                <Empty title="Nothing is moving" Icon={ArrowLeftRight}>
                  Replicas move when a broker joins or is drained, at a rebalance, and when you move a
                  partition from its topic's page.
                </Empty>
              }
            />
          </Card>
        )}
      </Loaded>
      {cancelling && <CancelMove move={cancelling} onClose={() => setCancelling(undefined)} />}
      {isAsking && (
        <FormDialog
          title="Rebalance the cluster?"
          action="Rebalance"
          change={rebalance}
          onClose={() => setAsking(false)}
          onSubmit={() => rebalance.mutate(undefined, { onSuccess: () => setAsking(false) })}
        >
          <p>
            Replicas and preferred leaders are evened out a few at a time, those that were placed by hand too.
          </p>
        </FormDialog>
      )}
    </Page>
  );
}

function CancelMove({ move, onClose }: { move: Move; onClose(): void }) {
  const { topic, partition, origin } = move;
  const cancel = useChange(() => api.moves.cancel.$post({ json: { topic, partition } }));
  return (
    <Confirm
      title={`Cancel the move of ${nameOf(move)}?`}
      action="Send it back"
      change={cancel}
      onClose={onClose}
      onConfirm={() => cancel.mutate(undefined, { onSuccess: onClose })}
    >
      It goes back to {origin.length === 1 ? 'broker' : 'brokers'} {origin.join(', ')}, and what has been
      copied is thrown away.
    </Confirm>
  );
}
