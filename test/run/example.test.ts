import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('the order pipeline settles every order and exits by itself', async () => {
  const main = fileURLToPath(new URL('../../examples/orders/main.js', import.meta.url));
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [main], { timeout: 50_000 });
  expect(stderr).toBe('');
  expect(stdout.trim().split('\n').sort()).toEqual([
    'charged: 95500 cents',
    expect.stringMatching(/^dead letter order-0: .* cannot be decoded: It is not an order event\.$/),
    'dead letter order-13: Error: The provider does not know this kind of card.',
    'declined: 8',
    'paid: 96',
    'shipped: 95',
  ]);
});
