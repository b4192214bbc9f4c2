import { expect, test } from 'vitest';
import { formatAddress, parseAddress } from './address.js';

test.each([
  ['127.0.0.1:9092', '127.0.0.1', 9092],
  ['broker-1.example:65535', 'broker-1.example', 65535],
  ['[::1]:1', '::1', 1],
  ['[fe80::1%eth0]:9092', 'fe80::1%eth0', 9092],
])('%s is read and written back', (text, host, port) => {
  expect(parseAddress(` ${text} `)).toEqual({ host, port });
  expect(formatAddress({ host, port })).toBe(text);
});

test.each([
  '',
  'host',
  ':9092',
  'host:',
  'host:0',
  'host:65536',
  '::1:9092',
  'tcp://host:9092',
  'a b:1',
  'a:1,b:2',
])('%j is refused', (text) => {
  expect(() => parseAddress(text)).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENT' }));
});
