import { expect, test } from 'vitest';
import { Consumer } from './consumer.js';
import { consumerSettings } from './options.js';

const required = { brokers: '127.0.0.1:1', topics: ['orders'] };
const invalid = (says) =>
  expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(says) });

test.each([
  [
    { topics: undefined },
    "topics must be a non-empty array, each item a topic's name or { topic, partitions }",
  ],
  [{ topics: 'orders' }, "got 'orders'"],
  [{ topics: ['orders', { topic: 'orders' }] }, 'names "orders" twice'],
  [{ topics: [{ topic: 'orders', partition: 1 }] }, 'Did you mean "partitions"?'],
  [{ topics: [{ topic: 'orders', partitions: [-1] }] }, 'at least 0'],
  [{ maxRecord: 5 }, 'Did you mean "maxRecords"?'],
  [{ maxBytes: 2 ** 25 + 1 }, 'from 1 to 33554432'],
  [{ minBytes: 10, maxBytes: 5 }, 'minBytes (10) must not be more than maxBytes (5)'],
  [{ from: 5 }, "from must be 'earliest' or 'latest', or { offset }"],
  [{ from: null }, 'got null'],
  [{ from: { offset: 1.5 } }, 'got { offset: 1.5 }'],
  [{ from: { offset: 1, timestamp: 1 } }, 'from must be'],
  [{ from: { timestamp: new Date('never') } }, 'Invalid Date'],
  [{ onOffsetLost: 'skip' }, "'error' or 'earliest' or 'latest'"],
  [{ topics: [/^orders/] }, 'The topic pattern /^orders/ needs a group'],
  [{ instanceId: 'a' }, 'instanceId needs a group'],
  [{ group: 'g', topics: [{ topic: 'orders', partitions: [0] }] }, 'shares out partitions by itself'],
])('the options %j are refused', (options, says) => {
  expect(() => new Consumer({ ...required, ...options })).toThrow(invalid(says));
});

test('a large minBytes raises the default maxBytes', () => {
  expect(consumerSettings({ ...required, minBytes: 2 ** 24 }).limits.maxBytes).toBe(2 ** 24);
});

test('bad arguments are refused without asking a broker', async () => {
  await using consumer = new Consumer({ ...required, topics: [{ topic: 'orders', partitions: [0] }] });
  expect(() => consumer.batches({ untilend: true })).toThrow(invalid('Did you mean "untilEnd"?'));
  expect(() => consumer.pause({ topic: 'order' })).toThrow(invalid('Did you mean "orders"?'));
  expect(() => consumer.pause({ topic: 'orders', partition: 1 })).toThrow(invalid('does not read orders/1'));
  expect(() => consumer.resume('orders')).toThrow(invalid('{ topic, partition }'));
  await expect(consumer.seek({ topic: 'orders' }, 'start')).rejects.toThrow(invalid('The target of seek'));
  await expect(consumer.position({ topic: 'orders' })).rejects.toThrow(invalid('The partition must be'));
});
