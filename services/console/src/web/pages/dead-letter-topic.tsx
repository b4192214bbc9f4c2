import type { Replay, ReplaySpec } from '@tailrace/admin';
import { printable } from '@tailrace/errors';
import { useQuery } from '@tanstack/react-query';
import { MailCheck, RotateCcw } from 'lucide-react';
import { useEffect, useId, useState } from 'react';
import { Link } from 'wouter';
import { api, useChange } from '../api.js';
import { Confirm, FormDialog } from '../components/dialog.js';
import { Field } from '../components/form.js';
import { Page } from '../components/page.js';
import { Empty, Notice } from '../components/states.js';
import { formatCount } from '../format.js';
import { LETTER_COLUMNS } from '../records/columns.js';
import { ON_DEMAND, readPage } from '../records/queries.js';
import { RecordBrowser } from '../records/record-browser.js';

type Outcome = Replay & { readonly to: string };

export function DeadLetterTopic({ name }: { name: string }) {
  const [isReplaying, setReplaying] = useState(false);
  const [outcome, setOutcome] = useState<Outcome>();
  const origins = useQuery({
    ...ON_DEMAND,
    queryKey: ['records', 'origins', name],
    queryFn: async ({ signal }) => {
      const { records } = await readPage({ topic: name, direction: 'backward' }, signal);
      return [...new Set(records.flatMap(({ death }) => (death?.topic ? [printable(death.topic)] : [])))];
    },
  });
  return (
    <Page
      title={printable(name)}
      parent={{ href: '/dead-letters', label: 'Dead letters' }}
      actions={
        origins.data && (
          <button type="button" className="button primary" onClick={() => setReplaying(true)}>
            <RotateCcw /> Replay letters
          </button>
        )
      }
    >
      {outcome && <ReplayOutcome outcome={outcome} />}
      <RecordBrowser
        title="Letters"
        topic={name}
        columns={LETTER_COLUMNS}
        whenEmpty={<Empty title="No dead letters here" Icon={MailCheck} />}
      />
      {isReplaying && (
        <ReplayDialog
          from={name}
          origins={origins.data ?? []}
          onClose={() => setReplaying(false)}
          onReplayed={(done) => {
            setOutcome(done);
            setReplaying(false);
          }}
        />
      )}
    </Page>
  );
}

interface ReplayProps {
  from: string;
  /** Of the newest letters, the latest first. */
  origins: readonly string[];
  onReplayed(outcome: Outcome): void;
  onClose(): void;
}

function ReplayDialog({ from, origins, onReplayed, onClose }: ReplayProps) {
  const listId = useId();
  const [spec, setSpec] = useState<ReplaySpec & { startOver: boolean }>();
  const [source, setSource] = useState(origins[0] ?? '');
  const [destination, setDestination] = useState<string>();
  // Closing the dialog stops a replay after the batch under way.
  const [closing] = useState(() => new AbortController());
  useEffect(() => () => closing.abort(), [closing]);
  const replay = useChange((json: NonNullable<typeof spec>) =>
    api['dead-letters'].replay.$post({ json }, { init: { signal: closing.signal } }),
  );

  if (spec) {
    const { to, sourceTopic, startOver } = spec;
    return (
      <Confirm
        title={`Replay to ${to}?`}
        action="Replay"
        change={replay}
        onClose={onClose}
        onConfirm={() => replay.mutate(spec, { onSuccess: (done) => onReplayed({ ...done, to }) })}
      >
        Every letter in {from}
        {sourceTopic && ` that died in ${sourceTopic}`} is written to {to}, {startOver ? 'even if' : 'unless'}{' '}
        an earlier replay has sent it there. Every group that reads {to} will handle them, and that cannot be
        undone. The letters also stay here.
      </Confirm>
    );
  }
  const to = destination ?? source;
  return (
    <FormDialog
      title="Replay letters"
      action="Continue"
      change={replay}
      onClose={onClose}
      onSubmit={(field) =>
        setSpec({ from, to, sourceTopic: source || undefined, startOver: field('start-over') !== '' })
      }
    >
      <Field
        label="Letters that died in"
        list={listId}
        placeholder="Any topic"
        value={source}
        onChange={(event) => setSource(event.target.value)}
      />
      <Field
        label="Send to"
        list={listId}
        required
        value={to}
        onChange={(event) => setDestination(event.target.value)}
      />
      <datalist id={listId}>
        {origins.map((origin) => (
          <option key={origin} value={origin} />
        ))}
      </datalist>
      <label className="row">
        <input type="checkbox" name="start-over" /> Also send those that were replayed before
      </label>
    </FormDialog>
  );
}

function ReplayOutcome({ outcome: { replayedCount, skippedCount, to } }: { outcome: Outcome }) {
  return (
    <Notice tone={replayedCount > 0 ? 'good' : 'info'}>
      {replayedCount > 0
        ? `Replayed ${formatCount(replayedCount, 'letter')}`
        : 'No letters were left to replay'}{' '}
      to <Link href={`/topics/${to}/records`}>{to}</Link>.
      {skippedCount > 0 &&
        ` Passed over ${formatCount(skippedCount, 'letter')} from other topics, or sent before.`}
    </Notice>
  );
}
