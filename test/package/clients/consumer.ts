// A user's program, compiled as an ES module and as CommonJS. It is given a broker and a topic with every codec.
import { Consumer, serdes } from '@tailrace/consumer';

async function main(brokers: string, topic: string) {
  const values: (string | undefined)[] = [];
  const serde = { value: serdes.string };
  await using consumer = new Consumer({ brokers, topics: [topic], group: topic, serde });
  await consumer.run(
    ({ value }, { send }) => {
      // @ts-expect-error: the serde types the value.
      value satisfies Buffer | null;
      values.push(value?.trim());
      send({ topic: 'copies', value });
    },
    { exactlyOnce: true, untilEnd: true },
  );
  return values;
}

main(process.argv[2], process.argv[3]).then((result) => console.log(JSON.stringify(result)));
