// A user's program, compiled as an ES module and as CommonJS. It is given a broker and an empty topic.
import { Producer, SendError, serdes, TailraceError } from '@tailrace/producer';

async function main(brokers: string, topic: string) {
  const serde = { value: serdes.json<{ text: string }>() };
  const offsets: number[] = [];
  for (const compression of ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const) {
    await using producer = new Producer({ brokers, compression, serde });
    offsets.push((await producer.send({ topic, value: { text: compression.padEnd(10_000) } })).offset);
  }
  await using producer = new Producer({ brokers, serde });
  // @ts-expect-error: the serde types the value.
  const sent = producer.send({ topic, partition: 7, value: 'paid' });
  const error: unknown = await sent.catch((thrown) => thrown);
  return { offsets, error: error instanceof SendError && error instanceof TailraceError && error.code };
}

main(process.argv[2], process.argv[3]).then((result) => console.log(JSON.stringify(result)));
