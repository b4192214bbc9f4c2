import type { Serde } from '@tailrace/serde';
import avro from 'avsc';

interface Order {
  id: string;
  cents: number;
  items: string[];
}

const type = avro.Type.forSchema({
  type: 'record',
  name: 'Order',
  fields: [
    { name: 'id', type: 'string' },
    { name: 'cents', type: 'int' },
    { name: 'items', type: { type: 'array', items: 'string' } },
  ],
});

export const avroOrder: Serde<Order> = {
  encode: (order) => type.toBuffer(order),
  decode: (bytes) => type.fromBuffer(bytes),
};
