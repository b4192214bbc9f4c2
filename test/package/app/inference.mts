// What the compiler must infer from `serde`, and what it must refuse. This is compiled and never run.
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { pino } from 'pino';
import { Consumer, type Field, Producer, serdes } from 'tailrace';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };

interface Order {
  cents: number;
}
declare function parseOrder(parsed: unknown): Order;

const [brokers, topic] = ['127.0.0.1:9092', 'orders'];
const serde = { key: serdes.string, value: serdes.json(parseOrder) };

const producer = new Producer({ brokers, serde, logger: pino() });
typeOf(producer).is<Producer<string, Order>>(true);
typeOf(new Producer({ brokers, logger: console })).is<Producer<Field, Field>>(true);
typeOf(new Producer({ brokers, serde: { value: serdes.json<Order>() } })).is<Producer<Field, Order>>(true);
typeOf(new Producer({ brokers, serde: { value: serdes.json() } })).is<Producer<Field, unknown>>(true);

await producer.send({ topic, key: 'u1', value: { cents: 1 } });
await producer.sendMany(topic, [{ key: 'u1', value: null }]);
await pipeline(Readable.from([]), producer.stream({ topic }));
producer.stream({ topic }).write({ value: { cents: 1 } });
// @ts-expect-error: the value is an Order.
await producer.send({ topic, value: 'paid' });
// @ts-expect-error: the key is a string.
await producer.sendMany(topic, [{ key: 1, value: { cents: 1 } }]);
// @ts-expect-error: a stream with no topic needs one in each record.
producer.stream().write({ value: { cents: 1 } });
// @ts-expect-error: with no serde, a value is a string or bytes.
await new Producer({ brokers }).send({ topic, value: { cents: 1 } });

for await (const { key, value } of new Consumer({ brokers, topics: [topic], serde })) {
  typeOf(key).is<string | null>(true);
  typeOf(value).is<Order | null>(true);
}
await new Consumer({ brokers, topics: [topic], group: 'g', serde: { value: serde.value } }).run(
  ({ key, value }) => {
    typeOf(key).is<Buffer | null>(true);
    typeOf(value).is<Order | null>(true);
  },
);
