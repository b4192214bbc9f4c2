import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const page = new URL('../../docs/guarantees.md', import.meta.url);

test('each promise names a test that exists', () => {
  const promises = readFileSync(page, 'utf8').match(/^\| (?!Promise ).*/gm);
  expect(promises.length).toBeGreaterThan(20);
  for (const promise of promises) {
    const tests = [...promise.matchAll(/\[([^\]]+)\]\(([^)]+\.test\.ts)\)/g)];
    expect(tests, promise).not.toEqual([]);
    for (const [, title, path] of tests)
      expect(readFileSync(new URL(path, page), 'utf8'), path).toContain(title);
  }
});
