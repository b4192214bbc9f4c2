import type { TopicChanges } from '@tailrace/admin';
import { api, type BodyOf, useChange } from '../api.js';

export const topicCall = api.topics[':name'];
export type Described = BodyOf<typeof topicCall.$get>;

/** The name comes from the address bar, so it may be anything. */
export function topicParam(name: string) {
  return { param: { name: encodeURIComponent(name) } };
}

export function useAlterTopic(name: string) {
  return useChange((json: Pick<TopicChanges, 'partitions'> & { config?: Record<string, string | null> }) =>
    topicCall.$patch({ ...topicParam(name), json }),
  );
}
