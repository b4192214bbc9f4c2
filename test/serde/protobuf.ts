import type { Serde } from '@tailrace/serde';
import { Order } from './generated/order.js';

export const protobufOrder: Serde<Order> = {
  encode: (order) => Order.encode(order).finish(),
  decode: (bytes) => Order.decode(bytes),
};
