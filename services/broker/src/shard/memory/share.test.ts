import { expect, test } from 'vitest';
import { Share } from './share.js';

const MIB = 2 ** 20;

/** Serves one claim at a time. Each of `names` claims again as soon as it has been served. */
function contest(names, sizeOf, ownerOf) {
  const share = new Share(1);
  const served = [];
  const claim = (name) => {
    const grant = () => {
      share.usedBytes = 1;
      served.push(name);
    };
    share.enqueue({ owner: ownerOf(name), sizeBytes: sizeOf(name), likelyBytes: sizeOf(name), grant });
  };
  names.forEach(claim);
  const serveOne = () => {
    share.usedBytes = 0;
    share.serve();
    if (names.includes(served.at(-1))) claim(served.at(-1));
    return served.at(-1);
  };
  return { claim, serveOne };
}

const numbers = (count) => [...Array(count).keys()];
const owners = Object.fromEntries([...numbers(100), 'light'].map((name) => [name, {}]));

test.each([
  ['larger', 4 * MIB],
  ['smaller', MIB / 8],
])('one who asks for under an even share is served next, among many whose claims are %s', (_, heavyBytes) => {
  const sizeOf = (name) => (name === 'light' ? MIB / 2 : heavyBytes);
  const { claim, serveOne } = contest(numbers(100), sizeOf, (name) => owners[name]);
  const serveBytes = (sizeBytes) => numbers(Math.ceil(sizeBytes / heavyBytes)).forEach(serveOne);
  serveBytes(300 * MIB);
  for (let round = 0; round < 30; round++) {
    claim('light');
    expect(serveOne()).toBe('light');
    serveBytes((100 * sizeOf('light')) / 0.8);
  }
});

test('those who keep asking get the same bytes, whatever the size of their claims', () => {
  const sizeOf = (name) => (MIB / 4) * 4 ** name;
  const { serveOne } = contest(numbers(3), sizeOf, (name) => owners[name]);
  const totals = [0, 0, 0];
  for (const name of numbers(2100).map(serveOne)) totals[name] += sizeOf(name) / MIB;
  expect(Math.max(...totals) - Math.min(...totals)).toBeLessThanOrEqual(4);
});

test('a large claim is served though small ones keep coming from new connections', () => {
  const sizeOf = (name) => (name === 0 ? 4 * MIB : MIB);
  const { serveOne } = contest(numbers(5), sizeOf, () => ({}));
  const served = numbers(1000).map(serveOne);
  expect(served.indexOf(0)).toBeGreaterThan(10);
});
