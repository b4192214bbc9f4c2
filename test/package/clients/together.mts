// A user's program with all three packages, each of which has its own copy of what they share.
import { Admin } from '@tailrace/admin';
import { Consumer, PartitionError, TailraceError } from '@tailrace/consumer';
import { Producer, SendError, serdes } from '@tailrace/producer';

const brokers = process.argv[2];
const serde = { value: serdes.json<number>() };

await using admin = new Admin({ brokers });
for (const name of ['amounts', 'doubled']) await admin.createTopic({ name });
await using producer = new Producer({ brokers, serde, transactionalId: 'doubler' });
await producer.transaction((tx) => tx.sendMany('amounts', [{ value: 1 }, { value: 2 }]));

await using consumer = new Consumer({ brokers, serde, topics: ['amounts'], group: 'doubler' });
for await (const batch of consumer.batches({ commit: 'manual', untilEnd: true })) {
  await producer.transaction(async (tx) => {
    for (const { value } of batch) tx.send({ topic: 'doubled', value: 2 * (value ?? 0) });
    await tx.commitOffsets(consumer.offsets());
  });
}

const doubled: (number | null)[] = [];
await using reader = new Consumer({ brokers, serde, topics: ['doubled'] });
for await (const { value } of reader.records({ untilEnd: true })) doubled.push(value);

const errors: unknown[] = [
  await admin.describeTopic('missing').catch((error) => error),
  await producer
    .transaction((tx) => tx.send({ topic: 'doubled', partition: 7, value: 0 }))
    .catch((error) => error),
];
const classes = errors.map((error) =>
  [TailraceError, SendError, PartitionError].filter((type) => error instanceof type).map(({ name }) => name),
);
console.log(JSON.stringify({ doubled, lag: (await admin.describeGroup('doubler')).lag, classes }));
