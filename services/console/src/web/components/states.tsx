import { printable } from '@tailrace/errors';
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, Inbox, Info, Lock, type LucideIcon, SearchX, Unplug } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { ApiError } from '../api.js';
import type { Tone } from './page.js';

interface Explanation {
  readonly title: string;
  readonly Icon: LucideIcon;
  /** What was shown before may still be true. */
  readonly isPassing?: boolean;
}

const AWAY = { title: 'The cluster is not answering', Icon: Unplug, isPassing: true };
const EXPLANATIONS: Partial<Record<ApiError['code'], Explanation>> = {
  NO_CONSOLE: { ...AWAY, title: 'The console is not answering' },
  UNREACHABLE: AWAY,
  UNAVAILABLE: AWAY,
  TIMEOUT: AWAY,
  CONNECTION_LOST: AWAY,
  NOT_ACTIVE_CONTROLLER: AWAY,
  OVERLOADED: AWAY,
  NOT_LEADER: AWAY,
  OFFSET_OUT_OF_RANGE: { title: 'No such record', Icon: SearchX },
  UNKNOWN_PARTITION: { title: 'No such partition', Icon: SearchX },
  AUTHENTICATION_FAILED: { title: 'The cluster refused the connection', Icon: Lock },
  NOT_AUTHORIZED: { title: 'You have no right to see this', Icon: Lock },
  UNKNOWN_TOPIC: { title: 'No such topic', Icon: SearchX },
  UNKNOWN_GROUP: { title: 'No such group', Icon: SearchX },
  UNKNOWN_BROKER: { title: 'No such broker', Icon: SearchX },
};

function explain(error: Error): Explanation {
  const known = error instanceof ApiError ? EXPLANATIONS[error.code] : undefined;
  return known ?? { title: 'Something went wrong', Icon: CircleAlert };
}

/** The cluster's messages put commands between backticks. */
function withCode(text: string): ReactNode {
  const [, before, code, after = ''] = /^([^`]*)`([^`]+)`(.*)$/s.exec(text) ?? [];
  if (code === undefined) return text;
  return (
    <>
      {before}
      <code>{code}</code>
      {after}
    </>
  );
}

interface EmptyProps {
  title: string;
  Icon?: LucideIcon;
  /** Why, and what to do. */
  children?: ReactNode;
}

export function Empty({ title, Icon = Inbox, children }: EmptyProps) {
  return (
    <div className="state">
      <Icon />
      <p className="state-title">{title}</p>
      {children && <div className="state-text">{children}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div className="state loading" role="status">
      <span className="spinner" /> Loading…
    </div>
  );
}

export function ErrorState({ error }: { error: Error }) {
  const { title, Icon } = explain(error);
  return (
    <div role="alert">
      <Empty title={title} Icon={Icon}>
        {withCode(printable(error.message))}
      </Empty>
    </div>
  );
}

export function Notice({ tone = 'info', children }: { tone?: Tone; children: ReactNode }) {
  const isTrouble = tone === 'bad' || tone === 'warning';
  return (
    <div className={`notice ${tone}`} role={isTrouble ? 'alert' : 'status'}>
      {isTrouble ? <CircleAlert /> : <Info />}
      <div>{children}</div>
    </div>
  );
}

/** Why a change failed, if it did. */
export function ErrorNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="bad">{withCode(printable(error.message))}</Notice>;
}

/** Shows a query's data, or why there is none. While the cluster is away, the last data stays under a warning. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}) {
  const { data, dataUpdatedAt } = query;
  // A query with no data drops its error at each new attempt, which would make the page flicker.
  const lastError = useRef(query.error);
  if (query.error || !query.isPending || query.errorUpdateCount === 0) lastError.current = query.error;
  const error = lastError.current;
  if (error && (data === undefined || !explain(error).isPassing)) return <ErrorState error={error} />;
  if (data === undefined) return <Loading />;
  return (
    <>
      {error && (
        <Notice tone="warning">
          <strong>{explain(error).title}.</strong> This is how things stood at{' '}
          {new Date(dataUpdatedAt).toLocaleTimeString()}. {printable(error.message)}
        </Notice>
      )}
      {children(data)}
    </>
  );
}
