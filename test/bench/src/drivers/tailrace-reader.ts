import { finished } from 'node:stream/promises';
import { Consumer } from '@tailrace/consumer';
import { formRead, Tallier } from '../payloads/checksum.js';
import { SERDES } from '../payloads/forms.js';
import { type Client, type Input, type Output, secondsSince } from './commands.js';

/** Reads a whole topic without a group, by the `call` that the settings name. */
export async function consume(
  client: Client,
  { topic, depth, settings: { call } }: Input<'consume'>,
): Promise<Output<'consume'>> {
  await using consumer = new Consumer({ ...client, topics: [topic], serde: SERDES[formRead(depth)] });
  const tallier = new Tallier(depth);
  const startMs = performance.now();
  if (call === 'run') {
    await consumer.run((record) => tallier.add(record), { untilEnd: true });
  } else if (call === 'stream') {
    await finished(consumer.stream({ untilEnd: true }).on('data', (record) => tallier.add(record)));
  } else {
    for await (const batch of consumer.batches({ untilEnd: true })) tallier.addAll(batch);
  }
  return { records: tallier.records, checksum: tallier.checksum, seconds: secondsSince(startMs) };
}
