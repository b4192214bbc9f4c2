// A user's program. The test compiles and runs it against the installed package.
import { Admin, Consumer, type ConsumerRecord, Producer, TailraceError } from 'tailrace';
import { type Cluster, startCluster } from 'tailrace/embedded';

await using cluster: Cluster = await startCluster({ topics: ['orders'] });
const { brokers } = cluster;

const values: (string | undefined)[] = [];
for (const compression of ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const) {
  await using producer = new Producer({ brokers, compression });
  await producer.send({ topic: 'orders', value: compression.padEnd(10_000) });
}
await using consumer = new Consumer({ brokers, topics: ['orders'] });
for await (const batch of consumer.batches({ untilEnd: true })) {
  values.push(...batch.map(({ value }: ConsumerRecord) => value?.toString('utf8').trim()));
}

const nameOf = (error: unknown) => error instanceof TailraceError && `${error.name} ${error.code}`;
await using admin = new Admin({ brokers });
const errors = [
  await admin.describeTopic('missing').catch(nameOf),
  // @ts-expect-error: options are typed.
  await startCluster({ size: 'three' }).catch(nameOf),
];
console.log(JSON.stringify({ values, errors }));
