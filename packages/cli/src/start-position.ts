import type { SeekTarget } from '@tailrace/consumer';
import { didYouMean } from '@tailrace/errors';
import { parseDurationMs } from '@tailrace/rpc';

const ENDS = ['earliest', 'latest'] as const;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;
const AGE = /^-?(\d[\d.]* ?[a-z]+)(?: ago)?$/i;

/** Reads `--from`. A plain number is an offset, and a time with no zone is local. */
export function parseStartPosition(text: string, nowMs: number): SeekTarget {
  const end = ENDS.find((name) => name === text);
  if (end) return end;
  if (/^\d{1,15}$/.test(text)) return { offset: Number(text) };

  const [, age] = AGE.exec(text) ?? [];
  if (age) return { timestamp: Math.max(0, nowMs - parseDurationMs(age)) };

  const [, day, time = '00:00', zone = ''] = ISO_TIME.exec(text) ?? [];
  const timestamp = Date.parse(`${day}T${time}${zone}`);
  // Date takes February 30 for a day in March.
  if (day && !Number.isNaN(timestamp) && new Date(day).toISOString().startsWith(day)) {
    return { timestamp: Math.max(0, timestamp) };
  }

  throw new Error(
    `Give earliest, latest, an offset, a time such as 2025-06-01T12:00Z, or an age such as 15m.${didYouMean(text, ENDS)}`,
  );
}
