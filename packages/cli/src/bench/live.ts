import { type Clock, repeat } from '@tailrace/platform';
import { formatPercent, progressBar, sparkline } from '../terminal/bars.js';
import { formatNumber } from '../terminal/format.js';
import { note } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import type { Phase } from './run.js';

const SPARKLINE_COLUMNS = 12;
const LINE_INTERVAL_MS = 1000;

/** Runs a phase, showing how it goes: in one live line on a terminal, and otherwise in a plain line each second. */
export async function measureLive(phase: Phase<unknown>, clock: Clock): Promise<void> {
  const rates: number[] = [];
  let last = { atMs: clock.monotonic(), records: 0 };
  const status = () => {
    const now = { atMs: clock.monotonic(), records: phase.records };
    const rate = ((now.records - last.records) * 1000) / (now.atMs - last.atMs);
    last = now;
    if (rates.push(rate) > SPARKLINE_COLUMNS) rates.shift();
    return `${formatNumber(rate).padStart(9)} records/s  ${phase.detail(rate).padEnd(11)}`;
  };
  const title = phase.title.padEnd(9);

  if (process.stderr.isTTY) {
    const line = () => `${title} ${progressBar(phase.fraction)}  ${status()}  ${sparkline(rates)}`;
    return withProgress(line, () => phase.measure());
  }
  const timer = repeat(clock, LINE_INTERVAL_MS, () =>
    note(`${title} ${formatPercent(phase.fraction)}  ${status().trimEnd()}`),
  );
  await phase.measure().finally(() => timer.cancel());
}
