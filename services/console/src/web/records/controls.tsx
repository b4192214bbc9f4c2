import { useEffect, useState } from 'react';
import { Field, SearchBox, submitted } from '../components/form.js';
import { PositionField } from '../components/position-field.js';
import { Select } from '../components/select.js';
import { PARTS, STARTS, type View } from './view.js';

/** Chooses the records. Enter applies what has been typed, and a choice that needs no typing applies at once. */
export function Controls({ view, onChange }: { view: View; onChange(view: View): void }) {
  const { partition, from, at, filter, part } = view;
  const [draft, setDraft] = useState({ partition, from, at, filter, part });
  useEffect(() => setDraft({ partition, from, at, filter, part }), [partition, from, at, filter, part]);
  const edit = (changes: Partial<typeof draft>) => setDraft({ ...draft, ...changes });

  const apply = (changes: Partial<View>) => {
    const next = { ...view, ...draft, ...changes, turn: undefined };
    // An address means the same moment in every time zone.
    const moment = next.from === 'time' && new Date(next.at).toISOString();
    onChange({ ...next, at: moment || next.at, isLive: view.isLive && next.from === 'latest' });
  };

  return (
    <form className="record-controls" aria-label="Choose records" onSubmit={submitted(() => apply({}))}>
      <Field
        label="Partition"
        type="number"
        min={0}
        placeholder="All"
        value={draft.partition}
        onChange={(event) => edit({ partition: event.target.value })}
      />
      <Select
        label="Start at"
        options={STARTS}
        value={draft.from}
        onChange={(kind) => {
          edit({ from: kind, at: '' });
          if (kind === 'latest' || kind === 'earliest') apply({ from: kind, at: '' });
        }}
      />
      <PositionField kind={draft.from} at={draft.at} onChange={(value) => edit({ at: value })} />
      <SearchBox label="Filter by text" value={draft.filter} onChange={(text) => edit({ filter: text })} />
      <Select label="Look in" options={PARTS} value={draft.part} onChange={(each) => edit({ part: each })} />
      <button type="submit" className="button">
        Apply
      </button>
    </form>
  );
}
