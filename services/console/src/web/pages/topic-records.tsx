import { Send } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { Empty, Notice } from '../components/states.js';
import { RECORD_COLUMNS } from '../records/columns.js';
import { RecordBrowser } from '../records/record-browser.js';
import { SendDialog } from '../records/send-dialog.js';
import { recordHref } from '../records/view.js';
import type { Described } from './topic-api.js';

export function TopicRecords({ topic: { name } }: { topic: Described }) {
  const [isSending, setSending] = useState(false);
  const [sent, setSent] = useState<{ partition: number; offset: number }>();
  return (
    <>
      {sent && (
        <Notice tone="good">
          Sent, and stored at{' '}
          <Link href={recordHref({ topic: name, ...sent })}>
            offset {sent.offset} of partition {sent.partition}
          </Link>
          .
        </Notice>
      )}
      <RecordBrowser
        title="Records"
        topic={name}
        columns={RECORD_COLUMNS}
        whenEmpty={
          <Empty title="No records here">
            Send one from this page, or run <code>echo hello | tailrace produce {name}</code>.
          </Empty>
        }
        actions={
          <button type="button" className="button primary" onClick={() => setSending(true)}>
            <Send /> Send a record
          </button>
        }
      />
      {isSending && (
        <SendDialog
          topic={name}
          onClose={() => setSending(false)}
          onSent={(at) => {
            setSent(at);
            setSending(false);
          }}
        />
      )}
    </>
  );
}
