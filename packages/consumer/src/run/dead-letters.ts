import type { Router } from '@tailrace/connection';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { Producer } from '@tailrace/producer';
import { MAX_FRAME_BODY_BYTES } from '@tailrace/protocol';
import type { ConsumerSettings } from '../options.js';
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

/** Writes the records that `run` gives up on. It connects on first use. */
export class DeadLetters {
  readonly #producer: Producer;
  readonly #topic: string;
  readonly #group: string | undefined;

  constructor(topic: string, consumer: ConsumerSettings) {
    const { brokers, connectTimeoutMs, requestTimeoutMs, metadataRefreshMs, platform } = consumer;
    this.#producer = new Producer({
      brokers,
      connectTimeoutMs,
      requestTimeoutMs,
      metadataRefreshMs,
      platform,
      createTopics: false,
      // Leaves the topic's max.message.bytes as the only limit on a letter.
      maxRequestBytes: MAX_FRAME_BODY_BYTES,
    });
    this.#topic = topic;
    this.#group = consumer.group?.name;
  }

  /** Resolves once the letter is acknowledged. One that is too large is tried without the error's text. */
  async send(task: Task, signal: AbortSignal): Promise<void> {
    try {
      await this.#send(task, task.lastError, signal);
    } catch (error) {
      if (!hasCode(error, 'RECORD_TOO_LARGE')) throw error;
      await this.#send(task, '', signal);
    }
  }

  /** Drops the letters that are still on their way. Their records are unfinished, so nothing is lost. */
  async close(): Promise<void> {
    await this.#producer.close({ signal: AbortSignal.abort() }).catch(() => {});
  }

  async #send({ record, attempts }: Task, error: string, signal: AbortSignal): Promise<void> {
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
    await this.#producer.send({ topic: this.#topic, key, value, headers, timestamp }, { signal });
  }
}
