import { deferred } from '@tailrace/platform';
import { Producer } from '@tailrace/producer';
import { onTestFinished } from 'vitest';

/** Resolves once `write` has, with the transaction still open. `commit` and `abort` settle as the transaction does. */
export async function begin(brokers, transactionalId, write) {
  const producer = new Producer({ brokers, transactionalId });
  const [written, released] = [deferred(), deferred()];
  const ended = producer.transaction(async (tx) => {
    await write(tx);
    written.resolve();
    await released.promise;
  });
  const abort = () => {
    released.reject(new Error('abandoned'));
    return ended.catch(() => {});
  };
  onTestFinished(() => abort().then(() => producer.close()));
  await Promise.race([written.promise, ended]);
  return {
    producer,
    abort,
    commit() {
      released.resolve();
      return ended;
    },
  };
}
