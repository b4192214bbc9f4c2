import { didYouMean, messageOf, TailraceError } from '@tailrace/errors';
import { quote } from './quote.js';
import { MAX_REPLICAS } from './topic-rules.js';
import { type DEFAULT_TOPIC_CONFIG, MAX_MESSAGE_BYTES_CEILING } from './topic-settings.js';
import { parseDurationMs, parseSizeBytes } from './units.js';

type SettingName = keyof typeof DEFAULT_TOPIC_CONFIG | 'min.insync.replicas';

/** Gives the form in which a value is stored, or throws the reason for refusing it. */
type Reduce = (text: string) => string;

const NO_LIMIT = -1;

function quantity(
  parse: (text: string) => number,
  allows: (value: number) => boolean,
  range: string,
): Reduce {
  return (text) => {
    const value = parse(text);
    if (!allows(value)) throw new Error(`${quote(text)} is out of range. Give ${range}.`);
    return String(value);
  };
}

function limit(parse: (text: string) => number): Reduce {
  return quantity(parse, (value) => value >= NO_LIMIT, `0 or more, or ${NO_LIMIT} for no limit`);
}

function size(minBytes: number, maxBytes: number, range: string): Reduce {
  return quantity(parseSizeBytes, (value) => value >= minBytes && value <= maxBytes, range);
}

function cleanupPolicy(text: string): string {
  const parts = new Set(text.split(',').map((part) => part.trim()));
  const known = ['compact', 'delete'].filter((part) => parts.has(part));
  if (known.length === parts.size) return known.join(',');
  throw new Error(`${quote(text)} is not a policy. Give "delete", "compact" or "compact,delete".`);
}

const SETTINGS: Record<SettingName, Reduce> = {
  'retention.ms': limit(parseDurationMs),
  'retention.bytes': limit(parseSizeBytes),
  'segment.ms': quantity(parseDurationMs, (value) => value >= 1, '1ms or more'),
  'segment.bytes': size(2 ** 10, 2 ** 30, '1KiB to 1GiB'),
  'max.message.bytes': size(
    2 ** 7,
    MAX_MESSAGE_BYTES_CEILING,
    `128B to ${MAX_MESSAGE_BYTES_CEILING / 2 ** 20}MiB`,
  ),
  'cleanup.policy': cleanupPolicy,
  'delete.retention.ms': quantity(parseDurationMs, (value) => value >= 0, '0 or more'),
  'min.compaction.lag.ms': quantity(parseDurationMs, (value) => value >= 0, '0 or more'),
  'max.compaction.lag.ms': limit(parseDurationMs),
  'min.cleanable.dirty.ratio': quantity(
    (text) => Number(text.trim() || Number.NaN),
    (value) => value >= 0 && value <= 1,
    'a number from 0 to 1',
  ),
  'min.insync.replicas': quantity(
    Number,
    (value) => Number.isInteger(value) && value >= 1 && value <= MAX_REPLICAS,
    "a whole number from 1 to the topic's replica count",
  ),
};

export function checkSettingName(name: string): asserts name is SettingName {
  if (Object.hasOwn(SETTINGS, name)) return;
  const known = Object.keys(SETTINGS);
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `${quote(name)} is not a topic setting.${didYouMean(name, known)} The settings are ${known.join(', ')}.`,
  );
}

/** Checks names and values, and reduces values with units to plain numbers. */
export function checkTopicConfig(config: Readonly<Record<string, string>>): Record<string, string> {
  const reduced: Record<string, string> = {};
  for (const [name, text] of Object.entries(config)) {
    checkSettingName(name);
    try {
      reduced[name] = SETTINGS[name](text);
    } catch (error) {
      throw new TailraceError('INVALID_ARGUMENT', `${name}: ${messageOf(error)}`);
    }
  }
  return reduced;
}
