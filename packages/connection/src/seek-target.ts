import { is, type Rule } from './check-options.js';

/** A place in a partition. A time stands for the first record at or after it, or for the end if there is none. */
export type SeekTarget =
  'earliest' | 'latest' | { readonly offset: number } | { readonly timestamp: number | Date };

const naturalNumber = is.integer(0);

export const SEEK_TARGET_RULE: Rule = is.either(is.oneOf('earliest', 'latest'), {
  expected: '{ offset } with a whole number, or { timestamp } with a Date or milliseconds since 1970',
  accepts(target) {
    const [entry, ...others] = Object.entries(target ?? {});
    if (!entry || others.length > 0) return false;
    const [name, value] = entry;
    if (name === 'timestamp') return naturalNumber.accepts(value instanceof Date ? value.getTime() : value);
    return name === 'offset' && naturalNumber.accepts(value);
  },
});
