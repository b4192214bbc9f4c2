import { Socket } from 'node:net';
import { expect, test } from 'vitest';
import { PublicConnections } from './public-connections.js';

test('the oldest connection makes way for the 257th, and one that has closed does not count', () => {
  const connections = new PublicConnections();
  const sockets = Array.from({ length: 258 }, () => new Socket());
  for (const socket of sockets.slice(0, 256)) connections.add(socket);
  sockets[5].emit('close');
  for (const socket of sockets.slice(256)) connections.add(socket);
  expect(sockets.flatMap(({ destroyed }, index) => (destroyed ? [index] : []))).toEqual([0, 5]);
});
