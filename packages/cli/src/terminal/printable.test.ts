import { printable } from '@tailrace/errors';
import { expect, onTestFinished, test, vi } from 'vitest';
import { recordPrinter } from '../lines/record-printer.js';
import { readableLogger, serviceLogger } from '../logging.js';
import { formatTable } from './format.js';
import { note } from './output.js';

const HOSTILE = 'a\x1b]0;title\x07\x1b[2J\r\b\x7f\x85\x9b31m\u061c\u200e\u200f\u2028\u202e\u2066z';
const ONE_PLAIN_LINE = /^[ -~]*\\u009b31m[ -~]*\n$/;

function stderrOf(action) {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  action();
  return write.mock.calls.map(([text]) => text).join('');
}

test('ordinary text of any script is left alone', () => {
  const text = 'été\tשלום مرحبا 日本語 👩‍👩‍👧';
  expect(printable(text)).toBe(text);
});

test('a table cell can neither carry a code nor begin a row', () => {
  expect(`${formatTable([[`${HOSTILE}\nrow`, 1]])}\n`).toMatch(ONE_PLAIN_LINE);
});

test('an error carries no code', () => {
  expect(stderrOf(() => note(`error: ${HOSTILE}`))).toMatch(ONE_PLAIN_LINE);
});

test.each([serviceLogger, readableLogger])('%o writes one line with no code in it', (makeLogger) => {
  const log = () => makeLogger('info').warn({ group: HOSTILE, err: new Error(HOSTILE) }, `${HOSTILE}\nline`);
  expect(stderrOf(log)).toMatch(ONE_PLAIN_LINE);
});

test("a service's log keeps its meaning as JSON", () => {
  expect(JSON.parse(stderrOf(() => serviceLogger('info').warn(HOSTILE))).msg).toBe(HOSTILE);
});

test('a pipe gets a record exactly', () => {
  const record = { key: null, value: Buffer.from(HOSTILE), headers: [] };
  expect(`${recordPrinter({}, false)([record])}`).toBe(`${HOSTILE}\n`);
});
