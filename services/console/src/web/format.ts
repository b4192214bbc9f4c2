const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const short = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

/** Stands for a value that is not known. */
export const UNKNOWN = '–';

export function formatNumber(value: number | null | undefined): string {
  return value == null ? UNKNOWN : whole.format(value);
}

/** As in `12.3K`. */
export function formatCompact(value: number | null | undefined): string {
  return value == null ? UNKNOWN : compact.format(value);
}

/** As in `1 topic` and `2 topics`. */
export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

type Units = readonly (readonly [size: number, name: string])[];

const SIZES: Units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'].map((name, power) => [1024 ** power, name]);
const DURATIONS: Units = [
  [1, 'ms'],
  [1000, 's'],
  [60_000, 'min'],
  [3_600_000, 'h'],
  [86_400_000, 'd'],
];

function inLargestUnit(value: number, units: Units): string {
  const [size, name] = units.findLast(([each]) => each <= Math.max(1, value)) ?? [1, ''];
  return `${short.format(value / size)} ${name}`;
}

export function formatBytes(sizeBytes: number): string {
  return inLargestUnit(sizeBytes, SIZES);
}

export function formatDuration(durationMs: number): string {
  return inLargestUnit(durationMs, DURATIONS);
}

/** Local time, as in `2025-06-01 14:00:00.000`. A number that no date has is given as it is. */
export function formatTime(timeMs: number): string {
  const local = new Date(timeMs - new Date(timeMs).getTimezoneOffset() * 60_000);
  return local.toJSON()?.replace('T', ' ').slice(0, -1) ?? String(timeMs);
}
