import { TailraceError } from '@tailrace/errors';

/** A class, an escape, or the start of a special group: all that can be written differently in RE2. */
const TOKENS = /\[(?:\\.|[^\]\\])*\]|\\u\{\w+\}|\\u[\da-fA-F]{4}|\\k<|\\.|\(\?<?[=!]|\(\?<[^>]+>/gs;
const CLASS_TOKENS = /\\u\{\w+\}|\\u[\da-fA-F]{4}|\\.|\[/gs;

/** The pattern in RE2's syntax, which is what a coordinator matches with. Refuses what RE2 cannot do. */
export function toRe2(pattern: RegExp): string {
  const refuse = (feature: string): never => {
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `The topic pattern ${pattern} uses ${feature}. Brokers match with RE2, which has no such thing. Write it another way.`,
    );
  };
  if (pattern.flags.includes('v')) refuse('the v flag');
  const source = pattern.source.replace(TOKENS, (token) => {
    if (/^\(\?<?[=!]/.test(token)) return refuse('a lookahead or lookbehind');
    if (/^\\([1-9]|k<)/.test(token)) return refuse('a backreference');
    if (token.startsWith('(')) return '(?:';
    if (token === '[]') return '[^\\s\\S]';
    if (token === '[^]') return '[\\s\\S]';
    return token.startsWith('[') ? `[${token.slice(1).replace(CLASS_TOKENS, translate)}` : translate(token);
  });
  const flags = pattern.flags.replace(/[^ims]/g, '');
  return (flags && `(?${flags})`) + (pattern.sticky ? `^(?:${source})` : source);
}

function translate(token: string): string {
  if (token === '[') return '\\[';
  if (/^\\u./.test(token)) return `\\x{${token.slice(2).replace(/[{}]/g, '')}}`;
  // To JavaScript these are plain letters.
  return /^\\[aACEQz]/.test(token) ? token.slice(1) : token;
}
