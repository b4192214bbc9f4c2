import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../report/environment.js';
import { renderLineChart } from '../report/line-chart.js';
import { formatMetric } from '../report/metrics.js';
import { describeMachine } from '../report/report.js';
import { markdownTable } from '../report/tables.js';
import { GAUGES, trendsOf } from './flatness.js';
import type { Vitals } from './vitals.js';

export interface Soak {
  readonly environment: Environment;
  readonly peakPerSecond: number;
  readonly offeredPerSecond: number;
  readonly samples: readonly Vitals[];
}

function clockTime(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, '0')}`;
}

export function describeVitals(vitals: Vitals): string {
  const figures = GAUGES.map(
    ({ title, metric, lines }) =>
      `${title} ${lines.map(({ read }) => formatMetric(metric, read(vitals))).join(' / ')}`,
  );
  return `${clockTime(vitals.atSeconds)} ${figures.join(', ')}`;
}

export function renderSoak(
  { environment, peakPerSecond, offeredPerSecond, samples }: Soak,
  verdict: string,
): string {
  const rate = (perSecond: number) => formatMetric('recordsPerSecond', perSecond);
  const seconds = samples.at(-1)?.atSeconds ?? 0;
  const received = samples.reduce((sum, { records }) => sum + records, 0);
  const lines = trendsOf(samples).map(({ name, gauge: { metric, limit }, first, last, flat }) => [
    name,
    formatMetric(metric, first),
    formatMetric(metric, last),
    `${(last / first).toFixed(2)}×`,
    `≤ ${limit}×`,
    flat ? 'flat' : '**grew**',
  ]);
  return [
    '# Soak',
    verdict,
    `For ${clockTime(seconds)} minutes, one broker was offered ${rate(offeredPerSecond)} (million records a second) ` +
      `out of a peak of ${rate(peakPerSecond)}, and its consumer received ${rate(received / seconds)}. ` +
      describeMachine(environment),
    markdownTable(['Median of', 'First third', 'Last third', 'Ratio', 'Limit', 'Result'], lines),
    '![Every sample, by minutes and seconds](soak.svg)',
    '[soak.json](soak.json) has the samples.',
  ].join('\n\n');
}

export async function writeSoak(folder: string, soak: Soak, verdict: string): Promise<void> {
  const xLabels = soak.samples.map(({ atSeconds }) => clockTime(atSeconds));
  const panels = GAUGES.map(({ title, metric, lines }) => ({
    title,
    metric,
    xLabels,
    lines: lines.map(({ label, read }) => ({ label, values: soak.samples.map(read) })),
  }));
  await writeFile(join(folder, 'soak.json'), `${JSON.stringify({ verdict, ...soak })}\n`);
  await writeFile(join(folder, 'soak.md'), `${renderSoak(soak, verdict)}\n`);
  await writeFile(join(folder, 'soak.svg'), renderLineChart('Tailrace under a long steady load', panels));
}
