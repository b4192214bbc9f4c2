const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];
const LEVELS = '▁▂▃▄▅▆▇█';
const PROGRESS_COLUMNS = 14;

/** A bar that fills `fraction` of `width` columns, padded to them all. Any fraction above 0 shows. */
export function bar(fraction: number, width: number): string {
  const eighths = Math.ceil(Math.min(1, fraction) * width * 8);
  return ('█'.repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8]).padEnd(width);
}

/** A column for each value, as high as its share of the largest. */
export function sparkline(values: readonly number[]): string {
  const largest = Math.max(...values) || 1;
  return values.map((value) => LEVELS[Math.round((value / largest) * (LEVELS.length - 1))]).join('');
}

/** `▕███████       ▏ 50%`. */
export function progressBar(fraction: number): string {
  return `▕${bar(fraction, PROGRESS_COLUMNS)}▏${formatPercent(fraction)}`;
}

export function formatPercent(fraction: number): string {
  return `${Math.floor(Math.min(1, fraction) * 100)}%`.padStart(4);
}
