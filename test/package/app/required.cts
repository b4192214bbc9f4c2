// A user's CommonJS program. The compiler turns these imports into calls of require.
import { Consumer, Producer, serdes } from 'tailrace';
import { startCluster } from 'tailrace/embedded';

async function main() {
  await using cluster = await startCluster({ topics: ['orders'] });
  const options = { brokers: cluster.brokers, serde: { value: serdes.json<{ cents: number }>() } };
  await using producer = new Producer(options);
  await producer.send({ topic: 'orders', value: { cents: 250 } });

  const cents: (number | undefined)[] = [];
  await using consumer = new Consumer({ ...options, topics: ['orders'] });
  for await (const { value } of consumer.records({ untilEnd: true })) cents.push(value?.cents);
  console.log(JSON.stringify({ cents, isOneCopy: (await import('tailrace')).Producer === Producer }));
}

void main();
