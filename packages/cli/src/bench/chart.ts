import { bar } from '../terminal/bars.js';
import type { Distribution } from './histogram.js';

/** Two series and their labels fit in 80 columns. */
const LABEL_COLUMNS = 9;
const BAR_COLUMNS = 16;
const SERIES_COLUMNS = BAR_COLUMNS + ' 100.0% p50-p99.9'.length;
const MARKS = [
  { name: 'p50', share: 0.5 },
  { name: 'p99', share: 0.99 },
  { name: 'p99.9', share: 0.999 },
];

export interface Series {
  readonly name: string;
  readonly times: Distribution;
  /** Colours a bar. */
  paint(text: string): string;
}

/** Histograms side by side on one scale of time, with the rows that hold the main percentiles marked. */
export function drawHistograms(all: readonly Series[]): string {
  const ends = [...new Set(all.flatMap(({ times }) => times.histogram.map(({ upToMs }) => upToMs)))];
  ends.sort((a, b) => a - b);
  const columns = all.map((series) => drawSeries(series, ends));
  const labels = ['UP TO', ...ends.map((ms) => (ms < 1000 ? `${ms} ms` : `${ms / 1000} s`))];
  return labels
    .map((label, row) =>
      [label.padStart(LABEL_COLUMNS - 1), ...columns.map((cells) => cells[row])].join(' │').trimEnd(),
    )
    .join('\n');
}

function drawSeries({ name, times, paint }: Series, ends: readonly number[]): string[] {
  const counts = new Map(times.histogram.map(({ upToMs, count }) => [upToMs, count]));
  const tallest = Math.max(...counts.values());
  let before = 0;
  const cells = ends.map((end) => {
    const count = counts.get(end) ?? 0;
    if (count === 0) return ' '.repeat(SERIES_COLUMNS);
    const marks = MARKS.filter(({ share }) => {
      // The rank at which an HDR histogram reads a percentile.
      const rank = Math.round(share * times.count);
      return before < rank && rank <= before + count;
    }).map((mark) => mark.name);
    before += count;
    const range = marks.length > 1 ? `${marks[0]}-${marks.at(-1)}` : marks.join();
    const text = ` ${formatShare(count / times.count).padStart(6)} ${range}`;
    return paint(bar(count / tallest, BAR_COLUMNS)) + text.padEnd(SERIES_COLUMNS - BAR_COLUMNS);
  });
  return [name.toUpperCase().padEnd(SERIES_COLUMNS), ...cells];
}

function formatShare(share: number): string {
  return share < 0.001 ? '<0.1%' : `${(share * 100).toFixed(1)}%`;
}
