import fc from 'fast-check';
import { expect, test } from 'vitest';
import { prettyJson } from './pretty-json.js';

const pretty = (json) =>
  prettyJson(json)
    .map(({ text }) => text)
    .join('');

test('it lays JSON out as JSON.stringify does, and loses nothing of JSON that is cut', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5 }), fc.nat(), (value, cutAt) => {
      const json = JSON.stringify(value);
      expect(pretty(json)).toBe(JSON.stringify(value, null, 2));
      const cut = json.slice(0, cutAt % json.length);
      expect(pretty(cut).replace(/\s/g, '')).toBe(cut.replace(/\s/g, ''));
    }),
    { seed: 1 },
  );
});

test('numbers and repeated names stay as they were written', () => {
  expect(pretty('{"a":9007199254740993,"a":1.10e400}')).toBe(
    '{\n  "a": 9007199254740993,\n  "a": 1.10e400\n}',
  );
});

test('deep nesting does not grow the output by its square', () => {
  expect(pretty('['.repeat(20_000)).length).toBeLessThan(20_000 * 100);
});
