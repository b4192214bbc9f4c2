import { inspect } from 'node:util';
import { didYouMean, TailraceError } from '@tailrace/errors';

export interface Rule {
  /** Completes the sentence "… must be". */
  readonly expected: string;
  readonly isRequired?: boolean;
  /** A refusal does not quote the value. */
  readonly isSecret?: boolean;
  accepts(value: unknown): boolean;
}

/** A rule for every option, so that none can be added without one. */
export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

/** Node fires a longer timer at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

export const is = {
  boolean: { expected: 'true or false', accepts: (value) => typeof value === 'boolean' } as Rule,
  text: {
    expected: 'a non-empty string',
    accepts: (value) => typeof value === 'string' && value !== '',
  } as Rule,
  function: { expected: 'a function', accepts: (value) => typeof value === 'function' } as Rule,
  object: { expected: 'an object', accepts: isObject } as Rule,
  signal: { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal } as Rule,

  integer: (min: number, max = Number.MAX_SAFE_INTEGER): Rule => ({
    expected: `a whole number ${max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`}`,
    accepts: (value) => typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max,
  }),
  oneOf: (...choices: readonly unknown[]): Rule => ({
    expected: choices.map(show).join(' or '),
    accepts: (value) => choices.includes(value),
  }),
  withMethods: (...names: readonly string[]): Rule => ({
    expected: `an object with the methods ${names.join(', ')}`,
    accepts: (value) => names.every((name) => typeof Object(value)[name] === 'function'),
  }),
  listOf: (item: Rule): Rule => ({
    expected: `a non-empty array, each item ${item.expected}`,
    accepts: (value) =>
      Array.isArray(value) && value.length > 0 && [...value].every((each) => item.accepts(each)),
  }),
  either: (...rules: readonly Rule[]): Rule => ({
    expected: rules.map((rule) => rule.expected).join(', or '),
    accepts: (value) => rules.some((rule) => rule.accepts(value)),
  }),
  required: (rule: Rule): Rule => ({ ...rule, isRequired: true }),
  secret: (rule: Rule): Rule => ({ ...rule, isSecret: true }),
};

const SERDE_RULE = is.withMethods('encode', 'decode');

/** For the `serde` option of the producer and the consumer. */
export const SERDES_RULE: Rule = {
  expected: `{ key, value }, each left out or ${SERDE_RULE.expected}, such as serdes.string or serdes.json()`,
  accepts: (value) =>
    isObject(value) &&
    Object.entries(value as object).every(
      ([name, serde]) =>
        (name === 'key' || name === 'value') && (serde === undefined || SERDE_RULE.accepts(serde)),
    ),
};

/**
 * Refuses unknown names and bad values with `INVALID_ARGUMENT`. An option that is `undefined` counts as left out.
 * `owner` is what takes the options, such as `Producer` or `createTopic`.
 */
export function checkOptions<Options>(owner: string, options: Options, rules: Rules<Options>): void {
  checkValue(`The options of ${owner}`, options, is.object);
  const given = options as Record<string, unknown>;
  for (const name of Object.keys(given)) {
    if (Object.hasOwn(rules, name)) continue;
    const hint = didYouMean(name, Object.keys(rules));
    throw new TailraceError('INVALID_ARGUMENT', `${owner} has no option ${JSON.stringify(name)}.${hint}`);
  }
  for (const [name, rule] of Object.entries<Rule>(rules)) {
    if (given[name] !== undefined || rule.isRequired)
      checkValue(`The ${owner} option ${name}`, given[name], rule);
  }
}

/** `subject` starts the message of the `INVALID_ARGUMENT` error. */
export function checkValue(subject: string, value: unknown, rule: Rule): void {
  if (rule.accepts(value)) return;
  const got = rule.isSecret && value ? `a value of type ${typeof value}` : show(value);
  throw new TailraceError('INVALID_ARGUMENT', `${subject} must be ${rule.expected}; got ${got}.`);
}

function isObject(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function show(value: unknown): string {
  return inspect(value, { depth: 1, maxArrayLength: 5, maxStringLength: 100, breakLength: Infinity });
}
