import type { Router } from '@tailrace/connection';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import type { TopicRecord } from '@tailrace/producer';
import type { ConsumerSettings } from '../options.js';
import type { Attempt } from './attempt.js';
import { DEAD_LETTER_HEADERS } from './dead-letter-headers.js';
import type { Task } from './lane.js';

/** Fails unless the topic exists, keeps every letter, and does not feed them back to the consumer. */
export async function checkDeadLetterTopic(
  topic: string,
  { topics, patterns, retryTimeoutMs }: ConsumerSettings,
  router: Router,
  signal: AbortSignal | undefined,
): Promise<void> {
  const refusal = (problem: string) =>
    new TailraceError('INVALID_ARGUMENT', `The deadLetterTopic ${JSON.stringify(topic)} ${problem}`);
  if (topics.some((read) => read.topic === topic) || patterns.some((pattern) => topic.search(pattern) >= 0))
    throw refusal('is one that this consumer reads, so its letters would come back. Use another topic.');

  const { isCompacted } = await router
    .retry({ timeoutMs: retryTimeoutMs, signal }, () => router.refreshTopic(topic))
    .catch((cause: unknown) => {
      if (!hasCode(cause, 'UNKNOWN_TOPIC')) throw cause;
      const message = `The deadLetterTopic must be created before run starts. ${messageOf(cause)}`;
      throw new TailraceError('UNKNOWN_TOPIC', message, { cause });
    });
  if (isCompacted)
    throw refusal(
      'is compacted, so a letter would erase earlier ones with its key. Use cleanup.policy=delete.',
    );
}

export type LetterWriter = (letter: TopicRecord, sending: Attempt) => Promise<unknown>;

/** Writes the records that `run` gives up on. */
export class DeadLetters {
  readonly #topic: string;
  readonly #group: string | undefined;
  readonly #write: LetterWriter;

  constructor(topic: string, group: string | undefined, write: LetterWriter) {
    this.#topic = topic;
    this.#group = group;
    this.#write = write;
  }

  /** Once this resolves, the record is finished. A letter that is too large is tried without the error's text. */
  async send(sending: Attempt): Promise<void> {
    const { task } = sending;
    try {
      await this.#write(this.#letterOf(task, task.lastError), sending);
    } catch (error) {
      if (!hasCode(error, 'RECORD_TOO_LARGE')) throw error;
      await this.#write(this.#letterOf(task, ''), sending);
    }
  }

  #letterOf({ record, attempts }: Task, error: string): TopicRecord {
    const { key, value, timestamp } = record;
    const headers = [
      ...record.headers,
      { key: DEAD_LETTER_HEADERS.topic, value: record.topic },
      { key: DEAD_LETTER_HEADERS.partition, value: String(record.partition) },
      { key: DEAD_LETTER_HEADERS.offset, value: String(record.offset) },
      { key: DEAD_LETTER_HEADERS.group, value: this.#group ?? null },
      { key: DEAD_LETTER_HEADERS.attempts, value: String(attempts) },
      { key: DEAD_LETTER_HEADERS.error, value: error },
    ];
    return { topic: this.#topic, key, value, headers, timestamp };
  }
}
