import { Pause, Play, Radio, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { RecordRow } from '../../server/records/views.js';
import { useAddress } from '../address.js';
import { queryClient } from '../api.js';
import { Card } from '../components/page.js';
import type { Column } from '../components/table.js';
import { Controls } from './controls.js';
import { LiveRecords, PagedRecords } from './listing.js';
import { RecordDialog } from './record-dialog.js';
import { hrefOf, type View, viewOf } from './view.js';

interface RecordBrowserProps {
  title: string;
  topic: string;
  columns: readonly Column<RecordRow>[];
  /** Shown when the topic holds nothing. */
  whenEmpty: ReactNode;
  actions?: ReactNode;
}

export function RecordBrowser({ title, topic, columns, whenEmpty, actions }: RecordBrowserProps) {
  const view = viewOf(useAddress());
  const [isPaused, setPaused] = useState(false);
  const show = (next: View) => navigate(hrefOf(next));
  const toggleLive = () => {
    setPaused(false);
    show({ ...view, isLive: !view.isLive, from: 'latest', at: '', turn: undefined });
  };
  const listing = { topic, view, columns };
  return (
    <Card
      title={title}
      actions={
        <>
          {view.isLive ? (
            <button type="button" className="button" onClick={() => setPaused(!isPaused)}>
              {isPaused ? <Play /> : <Pause />} {isPaused ? 'Resume' : 'Pause'}
            </button>
          ) : (
            <button
              type="button"
              className="button"
              onClick={() => queryClient.invalidateQueries({ queryKey: ['records'] })}
            >
              <RefreshCw /> Refresh
            </button>
          )}
          <button type="button" className="button" aria-pressed={view.isLive} onClick={toggleLive}>
            <Radio /> Tail live
          </button>
          {actions}
        </>
      }
    >
      <Controls view={view} onChange={show} />
      {view.isLive ? (
        // The row that is open stays where the focus will come back to.
        <LiveRecords {...listing} isPaused={isPaused || view.record !== ''} />
      ) : (
        <PagedRecords {...listing} whenEmpty={whenEmpty} />
      )}
      {view.record && (
        <RecordDialog
          key={view.record}
          topic={topic}
          id={view.record}
          onClose={() => show({ ...view, record: '' })}
        />
      )}
    </Card>
  );
}
