import { Trash2 } from 'lucide-react';
import { type ComponentType, useState } from 'react';
import { Redirect } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { useChange, useLive } from '../api.js';
import { Confirm } from '../components/dialog.js';
import { Page, Tabs } from '../components/page.js';
import { Loaded } from '../components/states.js';
import { formatCount } from '../format.js';
import { type Described, topicCall, topicParam } from './topic-api.js';
import { TopicPartitions } from './topic-partitions.js';
import { TopicRecords } from './topic-records.js';
import { TopicSettings } from './topic-settings.js';

const VIEWS: readonly { path?: string; label: string; View: ComponentType<{ topic: Described }> }[] = [
  { label: 'Partitions', View: TopicPartitions },
  { path: 'records', label: 'Records', View: TopicRecords },
  { path: 'settings', label: 'Settings', View: TopicSettings },
];

export function Topic({ name, view }: { name: string; view: string | undefined }) {
  const topic = useLive(['topic', name], () => topicCall.$get(topicParam(name)));
  const [isDeleting, setDeleting] = useState(false);
  const View = VIEWS.find(({ path }) => path === view)?.View;
  if (!View) return <Redirect href={`/topics/${name}`} replace />;

  const known = topic.error ? undefined : topic.data;
  return (
    <Page
      title={name}
      parent={{ href: '/topics', label: 'Topics' }}
      description={
        known &&
        `${formatCount(known.partitionCount, 'partition')}, ${formatCount(known.replicaCount, 'replica')} of each`
      }
      actions={
        known && (
          <button type="button" className="button" onClick={() => setDeleting(true)}>
            <Trash2 /> Delete topic
          </button>
        )
      }
    >
      <Loaded query={topic}>
        {(data) => (
          <>
            <Tabs
              tabs={VIEWS.map(({ path, label }) => ({
                href: `/topics/${name}${path ? `/${path}` : ''}`,
                label,
              }))}
            />
            <View topic={data} />
          </>
        )}
      </Loaded>
      {isDeleting && <DeleteTopic name={name} onClose={() => setDeleting(false)} />}
    </Page>
  );
}

function DeleteTopic({ name, onClose }: { name: string; onClose(): void }) {
  const remove = useChange(() => topicCall.$delete(topicParam(name)));
  return (
    <Confirm
      title={`Delete ${name}?`}
      action="Delete"
      mustType={name}
      change={remove}
      onClose={onClose}
      onConfirm={() => remove.mutate(undefined, { onSuccess: () => navigate('/topics') })}
    >
      Its records, and every group's offsets in it, are deleted for good.
    </Confirm>
  );
}
