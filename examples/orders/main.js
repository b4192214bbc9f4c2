import { Consumer, DEAD_LETTER_HEADERS, Producer } from 'tailrace';
import { startCluster } from 'tailrace/embedded';
import { DEAD_LETTERS, EVENTS, eventSerde, STATUSES, statusSerde, topics } from './orders.js';
import { Payments } from './payments.js';
import { startWorker } from './worker.js';

const ORDER_COUNT = 200;

/** @param {number} number */
function cardOf(number) {
  if (number === 13) return 'foreign';
  if (number % 25 === 0) return 'empty';
  return number % 10 === 1 ? 'flaky' : 'good';
}

/**
 * Places the orders, ships every other one that can be paid for, and tells how many events that makes.
 * @param {readonly string[]} brokers
 */
async function placeOrders(brokers) {
  /** @type {{ key: string, value: import('./orders.js').OrderEvent }[]} */
  const events = [];
  for (let number = 1; number <= ORDER_COUNT; number++) {
    const key = `order-${number}`;
    const card = cardOf(number);
    events.push({ key, value: { type: 'placed', cents: 500, card } });
    if (number % 2 === 1 && card !== 'foreign' && card !== 'empty')
      events.push({ key, value: { type: 'shipped' } });
  }
  const shop = new Producer({ brokers, serde: eventSerde });
  await shop.sendMany(EVENTS, events);
  await shop.close();

  const buggyShop = new Producer({ brokers });
  await buggyShop.send({ topic: EVENTS, key: 'order-0', value: '{"type":"lost"}' });
  await buggyShop.close();
  return events.length + 1;
}

/**
 * Waits until each event has become a status or a dead letter.
 * @param {readonly string[]} brokers
 * @param {number} eventCount
 * @param {AbortSignal} signal
 */
async function awaitOutcomes(brokers, eventCount, signal) {
  const consumer = new Consumer({ brokers, topics: [STATUSES, DEAD_LETTERS] });
  let count = 0;
  try {
    for await (const batch of consumer.batches({ signal })) {
      count += batch.length;
      if (count >= eventCount) break;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await consumer.close();
  }
}

/** @param {readonly string[]} brokers */
async function printOutcomes(brokers) {
  const states = new Map();
  const statuses = new Consumer({ brokers, topics: [STATUSES], serde: statusSerde });
  await statuses.run(({ key, value }) => states.set(key, value?.state), { untilEnd: true });
  await statuses.close();
  for (const state of ['paid', 'shipped', 'declined']) {
    console.log(`${state}: ${[...states.values()].filter((each) => each === state).length}`);
  }

  const letters = new Consumer({ brokers, topics: [DEAD_LETTERS] });
  for await (const { key, headers } of letters.records({ untilEnd: true })) {
    const error = headers.findLast((header) => header.key === DEAD_LETTER_HEADERS.error);
    console.log(`dead letter ${key}: ${error?.value}`);
  }
  await letters.close();
}

const interrupt = new AbortController();
process.once('SIGINT', () => interrupt.abort()).once('SIGTERM', () => interrupt.abort());

const cluster = await startCluster({ topics });
const { brokers } = cluster;
try {
  const payments = new Payments();
  const eventCount = await placeOrders(brokers);
  const worker = startWorker(brokers, payments);
  try {
    await Promise.race([awaitOutcomes(brokers, eventCount, interrupt.signal), worker.done]);
  } finally {
    interrupt.abort();
    await worker.stop();
  }
  await printOutcomes(brokers);
  console.log(`charged: ${payments.totalCents} cents`);
} finally {
  await cluster.close();
}
