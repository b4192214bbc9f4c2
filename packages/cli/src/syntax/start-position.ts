import type { SeekTarget } from '@tailrace/consumer';
import { didYouMean } from '@tailrace/errors';
import { parseDurationMs } from '@tailrace/rpc/units';

const ENDS = ['earliest', 'latest'] as const;
const TIME_FORMS = 'a time such as 2025-06-01T12:00Z, or an age such as 15m';
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;
const AGE = /^-?(\d[\d.]* ?[a-z]+)(?: ago)?$/i;

/** A plain number is an offset, and a time with no zone is local. */
export function parseStartPosition(text: string, nowMs: number): SeekTarget {
  const end = ENDS.find((name) => name === text);
  if (end) return end;
  if (/^\d{1,15}$/.test(text)) return { offset: Number(text) };

  const timestamp = timestampOf(text, nowMs);
  if (timestamp !== undefined) return { timestamp };
  throw new Error(`Give earliest, latest, an offset, ${TIME_FORMS}.${didYouMean(text, ENDS)}`);
}

export function parseTime(text: string, nowMs: number): number {
  const timestamp = timestampOf(text, nowMs);
  if (timestamp === undefined) throw new Error(`Give ${TIME_FORMS}.`);
  return timestamp;
}

function timestampOf(text: string, nowMs: number): number | undefined {
  const [, age] = AGE.exec(text) ?? [];
  if (age) return Math.max(0, nowMs - parseDurationMs(age));

  const [, day, time = '00:00', zone = ''] = ISO_TIME.exec(text) ?? [];
  const timestamp = Date.parse(`${day}T${time}${zone}`);
  // Date takes February 30 for a day in March.
  const exists = day && !Number.isNaN(timestamp) && new Date(day).toISOString().startsWith(day);
  return exists ? Math.max(0, timestamp) : undefined;
}
