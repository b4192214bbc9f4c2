import { expect, test } from 'vitest';
import { Share } from './share.js';

test('small claims pass large ones that keep coming, and those are still served', () => {
  const share = new Share(1000);
  const servedBytes = [];
  const claim = (sizeBytes) =>
    share.enqueue({
      sizeBytes,
      likelyBytes: sizeBytes,
      grant() {
        share.usedBytes = share.sizeBytes;
        servedBytes.push(sizeBytes);
      },
    });
  for (let count = 0; count < 20; count++) claim(1000);
  claim(100);
  for (let turn = 0; turn < 500; turn++) {
    share.usedBytes = 0;
    share.serve();
    claim(servedBytes.at(-1));
  }
  const largeCount = servedBytes.filter((sizeBytes) => sizeBytes === 1000).length;
  expect(largeCount).toBeGreaterThanOrEqual(20);
  expect(servedBytes.indexOf(1000)).toBeGreaterThan(100);
});
