import type { ClientOptions } from '@tailrace/connection';
import { Consumer, type ConsumerRecord } from '@tailrace/consumer';
import { TailraceError } from '@tailrace/errors';
import { Producer, SendError, SendManyError } from '@tailrace/producer';
import { MAX_FRAME_BODY_BYTES } from '@tailrace/protocol';
import { checkTopicName } from '@tailrace/rpc';
import type { Admin } from '../admin.js';
import type { Replay, ReplayOptions, ReplaySpec } from '../group-options.js';
import { originalOf } from './dead-letter.js';
import { LetterFilter, progressGroup } from './progress.js';

/** Each batch waits for its acknowledgement and its commit, so large ones are faster. */
const MAX_RECORDS = 10_000;

export async function replay(
  admin: Admin,
  client: ClientOptions & { readonly requestTimeoutMs: number },
  spec: ReplaySpec,
  { signal, onProgress }: ReplayOptions & { readonly signal: AbortSignal },
): Promise<Replay> {
  const { from, to } = spec;
  await checkTopics(admin, spec, signal);
  const group = progressGroup(spec);
  if (spec.startOver)
    await admin.resetGroup({ group, topic: from, to: 'earliest', execute: true }, { signal });

  const filter = new LetterFilter(admin, spec);
  const counts = { replayedCount: 0, skippedCount: 0 };
  const producer = new Producer({
    traceContext: false,
    ...client,
    createTopics: false,
    deliveryTimeoutMs: client.requestTimeoutMs,
    // Leaves the topic's max.message.bytes as the only limit on a record.
    maxRequestBytes: MAX_FRAME_BODY_BYTES,
  });
  const consumer = new Consumer({
    ...client,
    topics: [from],
    group,
    clientId: client.clientId ?? 'tailrace-replay',
    maxRecords: MAX_RECORDS,
    // Letters that retention has removed cannot be sent, and must not hold up those that can.
    onOffsetLost: 'earliest',
  });
  try {
    for await (const batch of consumer.batches({ untilEnd: true, commit: 'manual', signal })) {
      const letters = await filter.pick(batch, signal);
      // The signal does not cut this short: what was sent and not committed would be sent twice.
      const failures = await send(producer, to, letters);
      counts.replayedCount += letters.length - failures.size;
      counts.skippedCount += batch.length - letters.length;
      await consumer.commit(finishedOf(batch, failures));
      onProgress?.({ ...counts });
      const [failure] = failures;
      if (failure) throw notReplayed(...failure, group);
    }
    // Passes the aborted records after the last letter, which would otherwise stay as the group's lag.
    await consumer.commit();
  } finally {
    await Promise.all([consumer.close(), producer.close()]);
  }
  return { group, ...counts };
}

async function checkTopics(
  admin: Admin,
  { from, to, sourceTopic }: ReplaySpec,
  signal: AbortSignal,
): Promise<void> {
  if (from === to) {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `${JSON.stringify(from)} cannot be replayed to itself. Name another destination.`,
    );
  }
  if (sourceTopic !== undefined) checkTopicName(sourceTopic);
  await Promise.all([from, to].map((topic) => admin.listOffsets(topic, { partitions: [0], signal })));
}

/** Gives the letters that were not acknowledged, in order. */
async function send(
  producer: Producer,
  topic: string,
  letters: readonly ConsumerRecord[],
): Promise<Map<ConsumerRecord, SendError>> {
  const failures = new Map<ConsumerRecord, SendError>();
  try {
    await producer.sendMany(topic, letters.map(originalOf));
  } catch (error) {
    if (!(error instanceof SendManyError)) throw error;
    for (const [index, letter] of letters.entries()) {
      const outcome = error.outcomes[index];
      if (outcome instanceof SendError) failures.set(letter, outcome);
    }
  }
  return failures;
}

/** In each partition, the letters before the first that failed. */
function finishedOf(batch: readonly ConsumerRecord[], failures: ReadonlyMap<ConsumerRecord, SendError>) {
  const stopped = new Set<number>();
  return batch.filter((letter) => {
    if (failures.has(letter)) stopped.add(letter.partition);
    return !stopped.has(letter.partition);
  });
}

function notReplayed(
  { topic, partition, offset }: ConsumerRecord,
  cause: SendError,
  group: string,
): TailraceError {
  return new TailraceError(
    cause.code,
    `Offset ${offset} of ${topic}/${partition} was not replayed. ${cause.message} ` +
      `The next replay starts with it, unless the group ${group} is reset past it.`,
    { cause },
  );
}
