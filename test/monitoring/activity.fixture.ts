import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';

export const PASSWORD = 'a password that no metric may hold';
/** It tries to end its label, and to begin a series of its own. */
export const GROUP = 'a"} 1 \\ é,b="c';

/** Secured, so that it has every metric. */
export function startMonitoredCluster() {
  const topics = [{ name: 'orders', partitions: 2, config: { 'min.insync.replicas': 2 } }];
  return startCluster({ size: 2, metricsPort: 0, topics, security: { user: 'root', password: PASSWORD } });
}

/** Sends 100 records that a group handles, 30 from a minute ago that it does not, and one that is refused. */
export async function useCluster({ clientOptions }) {
  await using producer = new Producer({ ...clientOptions, compression: 'none' });
  const send = (length, timestamp?) =>
    producer.sendMany(
      'orders',
      Array.from({ length }, (_, index) => ({ partition: index % 2, value: 'x'.repeat(1000), timestamp })),
    );
  await send(100);
  const consumer = new Consumer({ ...clientOptions, topics: ['orders'], group: GROUP });
  await consumer.run(() => {}, { untilEnd: true });
  await consumer.close();
  await send(30, Date.now() - 60_000);
  await producer.send({ topic: 'orders', partition: 0, expectedOffset: 0 }).catch(() => {});
}
