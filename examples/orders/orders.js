// What goes over the topics. Every record's key is the order's id.
import { serdes } from 'tailrace';

/** @typedef {{ type: 'placed', cents: number, card: string } | { type: 'shipped' }} OrderEvent */
/** @typedef {{ state: 'paid' | 'declined' | 'shipped' }} OrderStatus */

export const EVENTS = 'orders';
export const STATUSES = 'orders.status';
export const DEAD_LETTERS = 'orders.dead';

export const topics = [
  { name: EVENTS, partitions: 4 },
  // Compaction keeps each order's latest status, so the topic grows with the orders and not with their events.
  { name: STATUSES, partitions: 4, config: { 'cleanup.policy': 'compact' } },
  { name: DEAD_LETTERS, partitions: 1 },
];

/**
 * @param {unknown} parsed
 * @returns {OrderEvent}
 */
function checkEvent(parsed) {
  const { type, cents, card } = Object(parsed);
  if (type === 'shipped') return { type };
  if (type === 'placed' && Number.isInteger(cents) && typeof card === 'string') return { type, cents, card };
  throw new Error('It is not an order event.');
}

export const eventSerde = { key: serdes.string, value: serdes.json(checkEvent) };

/** @type {import('tailrace').RecordSerdes<string, OrderStatus>} */
export const statusSerde = { key: serdes.string, value: serdes.json() };
