import { expect, test } from 'vitest';
import { toRe2 } from './patterns.js';

test.each([
  [/^orders\.\d+$/, '^orders\\.\\d+$'],
  [/orders/giu, '(?i)orders'],
  [/a|b/y, '^(?:a|b)'],
  [/(?<region>eu)-\u0061/, '(?:eu)-\\x{0061}'],
  [/[[:(?=]\\1\(?!/, '[\\[:(?=]\\\\1\\(?!'],
])('%s is %s to RE2', (pattern, expected) => {
  expect(toRe2(pattern)).toBe(expected);
});

test.each([
  [/^(?!test)/, 'a lookahead or lookbehind'],
  [/(?<=a)b/, 'a lookahead or lookbehind'],
  [/(a)\1/, 'a backreference'],
  [/(?<x>a)\k<x>/, 'a backreference'],
])('%s is refused', (pattern, says) => {
  expect(() => toRe2(pattern)).toThrow(says);
});
