import { once } from 'node:events';
import { expect, test } from 'vitest';
import { inOwnLab } from './lab.js';

test('a server that ends by itself fails the close, with its last words', async () => {
  const { close } = await inOwnLab(async (lab) => {
    await once(
      lab.start({ name: 'server', command: ['sh', '-c', 'echo out of luck; exit 3'] }).child,
      'close',
    );
    return {};
  });
  await expect(close()).rejects.toThrow('server ended with code 3:\nout of luck');
});
