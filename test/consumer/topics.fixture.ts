import { Consumer } from '@tailrace/consumer';
import { Producer } from '@tailrace/producer';
import { onTestFinished } from 'vitest';

export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** A consumer that is closed when the test ends. */
export function consumerOf({ brokers }, topic, options = {}) {
  const consumer = new Consumer({ brokers, topics: [topic], ...options });
  onTestFinished(() => consumer.close());
  return consumer;
}

/** Writes each group of records before the next, so no stored batch holds records of two groups. */
export async function write({ brokers }, topic, groups, options = {}) {
  await using producer = new Producer({ brokers, compression: 'none', ...options });
  for (const records of groups) await producer.sendMany(topic, records);
}

/** Records for one partition whose values count from `from`, padded to `sizeBytes`. */
export function numbered(from, to, { partition = 0, sizeBytes = 0 } = {}) {
  return range(from, to).map((number) => ({ partition, value: String(number).padEnd(sizeBytes) }));
}

export const offsetsOf = (records) => records.map(({ offset }) => offset);

export const numbersOf = (records) => records.map(({ value }) => Number(value.toString()));

/** What a loop yields before it ends, and the error that ends it. */
export async function outcomeOf(loop) {
  const batches = [];
  try {
    for await (const batch of loop) batches.push(batch);
    return { batches, records: batches.flat() };
  } catch (error) {
    return { batches, records: batches.flat(), error };
  }
}

export async function readToEnd(consumer) {
  const { records, error } = await outcomeOf(consumer.batches({ untilEnd: true }));
  if (error) throw error;
  return records;
}

/** At least `count` records from a loop, which stays open. */
export async function take(loop, count) {
  const records = [];
  while (records.length < count) records.push(...(await loop.next()).value);
  return records;
}
