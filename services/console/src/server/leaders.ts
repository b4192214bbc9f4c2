import {
  type ClientSettings,
  clientSettings,
  type OffsetsOutcome,
  type RoutedTopic,
  Router,
  tryOffsets,
} from '@tailrace/connection';
import { READ_TIMEOUT_MS, type Session } from './session.js';

/** Half of what a metadata request may name. */
const TOPICS_AT_ONCE = 5000;

export interface TopicOffsets {
  readonly topic: RoutedTopic;
  /** One for each partition. */
  readonly outcomes: readonly OffsetsOutcome[];
}

/** Asks the brokers directly: one request to each shard, where `Admin` would make one for each topic. */
export class Leaders {
  readonly settings: ClientSettings;
  readonly router: Router;

  constructor({ clientOptions, ended }: Session) {
    this.settings = clientSettings({ ...clientOptions, requestTimeoutMs: READ_TIMEOUT_MS });
    this.router = new Router(this.settings);
    ended.addEventListener('abort', () => this.router.close());
  }

  /** Leaves out the topics that cannot be looked up, such as one that has just been deleted. */
  async offsetsOf(names: readonly string[]): Promise<TopicOffsets[]> {
    const found: TopicOffsets[] = [];
    for (let first = 0; first < names.length; first += TOPICS_AT_ONCE) {
      const asked = names.slice(first, first + TOPICS_AT_ONCE).map((name) => this.router.refreshTopic(name));
      const topics = (await Promise.allSettled(asked)).flatMap((each) =>
        'value' in each ? [each.value] : [],
      );
      const lookups = topics.flatMap(({ name, partitions }) =>
        partitions.map((_, partition) => ({ topic: name, partition })),
      );
      const outcomes = await tryOffsets(this.router, lookups);
      let end = 0;
      for (const topic of topics) {
        const start = end;
        end += topic.partitions.length;
        found.push({ topic, outcomes: outcomes.slice(start, end) });
      }
    }
    return found;
  }
}
