import type { SystemName } from '../systems.js';
import { formatMetric, isMoreBetter } from './metrics.js';
import type { Outcome } from './outcome.js';
import { MARGIN, svgDocument } from './svg.js';

const LINE_HEIGHT = 20;
const BAR_HEIGHT = 14;
const BAR_START = 200;
const LONGEST_BAR = 460;

const LEGEND =
  'A bar is a median, and its line spans all runs. Each group has its own scale. M/s is million records a second.';

/** Light enough for the dark line to show on them. */
const COLOURS: Readonly<Record<SystemName, string>> = {
  tailrace: '#3bb8cc',
  'tailrace-callback': '#2a93c4',
  'tailrace-many': '#3bb8cc',
  'tailrace-stream': '#3bb8cc',
  'tailrace-run': '#3bb8cc',
  'tailrace-cli': '#3bb8cc',
  'tailrace-java': '#5cc49a',
  kafka: '#e8a33d',
  'kafka-synced': '#f5d49f',
  kafkajs: '#d9a0c8',
  platformatic: '#b9a3e3',
  ceiling: '#ced4da',
};

function limitBar(length: number, figure: string): string {
  return (
    `<text x="${BAR_START - 8}" text-anchor="end">Limit</text>` +
    `<rect x="${BAR_START}" y="-11" width="${length}" height="${BAR_HEIGHT}" fill="none" stroke="#868e96" stroke-dasharray="3"/>` +
    `<text x="${BAR_START + length + 6}">${figure}</text>`
  );
}

function group({ row, subject, contests }: Outcome): string[] {
  const bars = [
    { ...subject, system: row.system },
    ...contests.map((contest) => ({ ...contest, system: contest.comparison.system })),
  ].flatMap(({ summary, ...bar }) => (summary ? [{ ...bar, ...summary }] : []));
  // A bar with nothing beside it, or beside a limit of zero, would show nothing.
  if (bars.length < (row.limit ? 1 : 2)) return [];

  const longest = Math.max(row.limit ?? 0, ...bars.map(({ max }) => max));
  const length = (value: number) => Math.round((value / longest) * LONGEST_BAR);
  const lessIsBetter = !isMoreBetter(row.metric);
  return [
    `<text x="${MARGIN}" font-weight="bold">${row.number}. ${row.title}${lessIsBetter ? ' (less is better)' : ''}</text>`,
    ...bars.map(
      ({ label, system, median, min, max }) =>
        `<text x="${BAR_START - 8}" text-anchor="end">${label}</text>` +
        `<rect x="${BAR_START}" y="-11" width="${length(median)}" height="${BAR_HEIGHT}" fill="${COLOURS[system]}"/>` +
        `<path d="M${BAR_START + length(min)} -4H${BAR_START + length(max)}" stroke="#212529"/>` +
        `<text x="${BAR_START + length(max) + 6}">${formatMetric(row.metric, median)}</text>`,
    ),
    ...(row.limit === undefined ? [] : [limitBar(length(row.limit), formatMetric(row.metric, row.limit))]),
    '',
  ];
}

export function renderChart(outcomes: readonly Outcome[]): string {
  const lines = [...outcomes.flatMap(group), `<text x="${MARGIN}" fill="#495057">${LEGEND}</text>`];
  const height = MARGIN + (lines.length + 0.5) * LINE_HEIGHT;
  return svgDocument(
    'Tailrace beside Apache Kafka',
    height,
    lines.map((line, index) => `<g transform="translate(0 ${8 + (index + 1) * LINE_HEIGHT})">${line}</g>`),
  );
}
