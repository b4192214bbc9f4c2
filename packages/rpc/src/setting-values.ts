import { quote } from './quote.js';

/** Gives the form in which a value is stored, or throws the reason for refusing it. */
export interface Reduce {
  (text: string): string;
  /** The values that it takes, in words. */
  readonly range?: string | undefined;
}

/** Kafka's tools write this for "never". */
export const MAX_LONG = 2n ** 63n - 1n;

const NO_LIMIT = -1;

export function quantity(
  parse: (text: string) => number,
  allows: (value: number) => boolean,
  range: string,
): Reduce {
  return withRange(range, (text) => {
    const value = parse(text);
    if (!allows(value)) throw new Error(`${quote(text)} is out of range. Give ${range}.`);
    return String(value);
  });
}

function withRange(range: string | undefined, reduce: Reduce): Reduce {
  return Object.assign(reduce, { range });
}

/** Lets through the 64-bit numbers past the safe integers. They keep their digits, so that tools read back what they set. */
export function orHuge(reduce: Reduce): Reduce {
  return withRange(reduce.range, (text) => {
    const value = /^\s*\d{16,19}\s*$/.test(text) ? BigInt(text) : 0n;
    return value > Number.MAX_SAFE_INTEGER && value <= MAX_LONG ? String(value) : reduce(text);
  });
}

export function atLeast(min: number, parse: (text: string) => number): Reduce {
  return orHuge(quantity(parse, (value) => value >= min, `${min} or more`));
}

export function limit(parse: (text: string) => number): Reduce {
  return orHuge(quantity(parse, (value) => value >= NO_LIMIT, `0 or more, or ${NO_LIMIT} for no limit`));
}

export function plainNumber(text: string): number {
  return Number(text.trim() || Number.NaN);
}

export function wholeNumber(min: number, max: number, range = `${min} to ${max}`): Reduce {
  const allows = (value: number) => Number.isInteger(value) && value >= min && value <= max;
  return quantity(plainNumber, allows, `a whole number from ${range}`);
}

export function trueOrFalse(text: string): string {
  const value = text.trim().toLowerCase();
  if (value === 'true' || value === 'false') return value;
  throw new Error(`${quote(text)} is neither true nor false.`);
}

export const cleanupPolicy = withRange('delete, compact, both with a comma, or empty', (text) => {
  // As in Kafka, no policy at all keeps every record.
  if (text.trim() === '') return '';
  const parts = new Set(text.split(',').map((part) => part.trim()));
  const known = ['compact', 'delete'].filter((part) => parts.has(part));
  if (known.length === parts.size) return known.join(',');
  throw new Error(`${quote(text)} is not a policy. Give "delete", "compact" or "compact,delete".`);
});
