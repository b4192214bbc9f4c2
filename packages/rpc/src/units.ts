import { TailraceError } from '@tailrace/errors';
import bytes from 'bytes-iec';
import ms from 'ms';
import { quote } from './quote.js';

/** Reads `1048576`, `64MiB` (powers of 1024) or `64MB` (powers of 1000). The caller checks the range. */
export function parseSizeBytes(text: string): number {
  return wholeNumber(
    bytes.parse(text.trim()),
    text,
    'a size. Give bytes, or a unit as in 512KiB, 64MiB or 1GB',
  );
}

/** Reads `500`, `30s`, `5m`, `12h` or `7d`. The caller checks the range. */
export function parseDurationMs(text: string): number {
  const trimmed = text.trim();
  const value = trimmed === '' ? undefined : ms(trimmed as ms.StringValue);
  return wholeNumber(value, text, 'a duration. Give milliseconds, or a unit as in 30s, 12h or 7d');
}

function wholeNumber(value: number | null | undefined, text: string, expected: string): number {
  const whole = Math.round(value ?? Number.NaN);
  if (!Number.isSafeInteger(whole))
    throw new TailraceError('INVALID_ARGUMENT', `${quote(text)} is not ${expected}.`);
  return whole;
}
