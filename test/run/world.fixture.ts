import { Admin } from '@tailrace/admin';
import { DEAD_LETTER_HEADERS } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { afterAll } from 'vitest';
import { consumerOf, readToEnd, write } from '../consumer/topics.fixture.js';

export const never = () => new Promise(() => {});
export const fail = () => {
  throw new Error('boom');
};

/** Ten keys take turns, and each value is the record's index. */
export const keyed = (count) =>
  Array.from({ length: count }, (_, index) => ({ key: `k${index % 10}`, value: String(index) }));

/** One cluster for a test file. It creates topics on demand, so that a test would notice `run` doing so. */
export async function startWorld() {
  const cluster = await startCluster({ autoCreateTopics: true });
  const admin = new Admin({ brokers: cluster.brokers });
  afterAll(async () => {
    await admin.close();
    await cluster.close();
  });

  let count = 0;
  /** A new topic with these records, a dead-letter topic for it, and a group of the same name. */
  async function scene(records, { partitions = 1, config = {}, deadConfig = {} } = {}) {
    const topic = `t${++count}`;
    const deadLetterTopic = `${topic}.dead`;
    await admin.createTopic({ name: topic, partitions, config });
    await admin.createTopic({ name: deadLetterTopic, partitions: 1, config: deadConfig });
    await write(cluster, topic, [records], { maxRequestBytes: 8 * 2 ** 20 });
    const member = (options = {}) => consumerOf(cluster, topic, { group: topic, ...options });
    return {
      topic,
      deadLetterTopic,
      member,
      letters: () => readToEnd(consumerOf(cluster, deadLetterTopic)),
      /** The offsets that the group's next member is given. */
      async leftOver() {
        const next = member();
        const records = await readToEnd(next);
        await next.close();
        return records.map(({ offset }) => offset);
      },
    };
  }
  return { admin, scene };
}

export function notesOf({ headers }) {
  const textOf = (name) => headers.findLast(({ key }) => key === name).value?.toString();
  return Object.fromEntries(Object.entries(DEAD_LETTER_HEADERS).map(([note, name]) => [note, textOf(name)]));
}
