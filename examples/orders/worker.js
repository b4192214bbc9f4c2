import { Consumer, Producer } from 'tailrace';
import { DEAD_LETTERS, EVENTS, eventSerde, STATUSES, statusSerde } from './orders.js';

/**
 * Charges orders and publishes their status. Workers that run side by side share the partitions.
 * @param {readonly string[]} brokers
 * @param {import('./payments.js').Payments} payments
 */
export function startWorker(brokers, payments) {
  const consumer = new Consumer({ brokers, topics: [EVENTS], group: 'billing', serde: eventSerde });
  const producer = new Producer({ brokers, serde: statusSerde });

  /**
   * @param {import('tailrace').ConsumerRecord<string, import('./orders.js').OrderEvent>} record
   * @param {import('tailrace').HandlerContext} context
   */
  async function handle({ key: orderId, value: event }, { signal }) {
    if (orderId === null || event === null) throw new Error('An order event needs a key and a value.');
    /** @type {import('./orders.js').OrderStatus} */
    const status =
      event.type === 'placed'
        ? { state: (await payments.charge(orderId, event, signal)) ? 'paid' : 'declined' }
        : { state: 'shipped' };
    // Awaited, so that the event is committed only once its status is safe.
    await producer.send({ topic: STATUSES, key: orderId, value: status }, { signal });
  }

  // An order's events are handled in order, and up to 64 orders at once.
  const done = consumer
    .run(handle, { concurrency: 64, retries: 3, backoffMs: 50, deadLetterTopic: DEAD_LETTERS })
    .finally(() => Promise.all([consumer.close(), producer.close()]));

  return {
    /** Resolves after `stop`, and rejects if the worker fails. */
    done,
    /** Lets the running handlers finish, commits, and leaves the group. */
    async stop() {
      await consumer.close();
      await done;
    },
  };
}
