import { expect, test } from 'vitest';
import { isLoopback } from './loopback.js';

test.each(['127.0.0.1', '127.8.9.10', '127.1', '::1', '0:0:0:0:0:0:0:1', '::ffff:127.0.0.1', 'localhost'])(
  '%s is loopback',
  async (host) => expect(await isLoopback(host)).toBe(true),
);

test.each(['0.0.0.0', '0', '::', '::0', '::ffff:0.0.0.0'])(
  '%s, which is every interface, is not',
  async (host) => expect(await isLoopback(host)).toBe(false),
);
