import { isIP } from 'node:net';
import { didYouMean, messageOf } from '@tailrace/errors';
import { formatAddress, isEveryInterface, parseAddress } from '@tailrace/platform';
import { parseDurationMs, parseSizeBytes } from '@tailrace/rpc/units';
import { type Argument, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../failure.js';
import { VARIABLE_PREFIX } from './environment.js';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 9092;
export const DEFAULT_ADMIN_PORT = 9190;
export const DEFAULT_CONSOLE_PORT = 9080;
export const DEFAULT_BROKER = `${DEFAULT_HOST}:${DEFAULT_PORT}`;

/** Reads a flag's text, given what earlier uses of the same flag came to. Throws when the text is not valid. */
export interface Parser<T> {
  (text: string, earlier: T | undefined): T;
  /** The words that a shell offers. */
  readonly choices?: readonly string[] | undefined;
}

/** A flag with its variable: `--admin-port` has `TAILRACE_ADMIN_PORT`. */
export function flag<T>(syntax: string, description: string, parse?: Parser<T>): Option {
  const option = new Option(syntax, description);
  option.env(VARIABLE_PREFIX + option.name().toUpperCase().replaceAll('-', '_'));
  return option.isBoolean() ? option : option.argParser(reader(parse));
}

/** Lists flags under a heading of their own in `--help`. */
export function inGroup(heading: string, options: Option[]): Option[] {
  return options.map((option) => option.helpGroup(heading));
}

/** Has commander report what a parser refuses. */
export function reader<T>(parse: Parser<T> | undefined): Parser<T | string> {
  return offering(parse?.choices, (text, earlier) => {
    try {
      if (text === '') throw new Error('It cannot be empty.');
      return parse ? parse(text, earlier as T | undefined) : text;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}

export function offering<T>(choices: readonly string[] | undefined, parse: Parser<T>): Parser<T> {
  return Object.assign(parse, { choices });
}

export function choicesOf({ argChoices, parseArg }: Option | Argument): readonly string[] {
  return argChoices ?? (parseArg as Parser<unknown> | undefined)?.choices ?? [];
}

export function integer(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new Error(`Give a whole number ${range}.`);
  };
}

export const port = integer(0, 65535);
export const brokerId = integer(0, 2 ** 31 - 1);

export function size(min: string, max: string): (text: string) => number {
  return (text) => within(parseSizeBytes, text, min, max);
}

export function duration(min: string, max: string): (text: string) => number {
  return (text) => within(parseDurationMs, text, min, max);
}

function within(parse: (text: string) => number, text: string, min: string, max: string): number {
  const value = parse(text);
  if (value >= parse(min) && value <= parse(max)) return value;
  throw new Error(`It must be from ${min} to ${max}.`);
}

export function oneOf(choices: readonly string[]): (text: string) => string {
  const parse = (text: string) => {
    if (choices.includes(text)) return text;
    throw new Error(`The choices are ${choices.join(', ')}.${didYouMean(text.toLowerCase(), choices)}`);
  };
  return Object.assign(parse, { choices });
}

export function list(text: string): string[] {
  return text.split(',').map((item) => item.trim());
}

export function addresses(text: string): string[] {
  return list(text).map((address) => formatAddress(parseAddress(address)));
}

/** What a certificate can cover. */
export function hosts(text: string): string[] {
  return list(text).map((host) => {
    if (isEveryInterface(host)) throw new Error(`Nothing connects to ${host}. Give what services advertise.`);
    if (isIP(host) || /^(\*\.)?[\w-]+(\.[\w-]+)*$/.test(host)) return host.toLowerCase();
    throw new Error('Give names or addresses with no port, such as b1.example.com,*.example.com,10.0.0.5.');
  });
}

/** `KEY=VALUE`, repeated or joined by commas. */
export function settings(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = text.split(/,\s*(?=[\w.]+\s*=)/).map((pair) => {
    const at = pair.indexOf('=');
    if (at < 1) throw new Error('Give KEY=VALUE, as in retention.ms=7d.');
    return [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

/** A shell leaves `\t` as two characters, and a tab is hard to type. */
export function separator(text: string): string {
  if (text.includes('\n')) throw new Error('It cannot hold a newline, which ends the record.');
  return text.replaceAll('\\t', '\t');
}

/** `given` has each flag's value, by its name. */
export function checkTogether(given: Record<string, unknown>): void {
  const names = Object.keys(given);
  const missing = names.filter((name) => given[name] === undefined);
  if (missing.length === 0 || missing.length === names.length) return;
  const and = (items: string[]) => new Intl.ListFormat('en-GB').format(items);
  throw new UsageError(`${and(names)} go together. Add ${and(missing)}.`);
}
