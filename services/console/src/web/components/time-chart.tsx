import { useEffect, useRef } from 'react';
import UPlot from 'uplot';
import { formatCompact } from '../format.js';
import { useTheme } from '../theme.js';

const HEIGHT_PX = 220;
const MIN_SPAN_SECONDS = 60;
/** As many as tokens.css has. */
const COLOR_COUNT = 6;

export interface Series {
  readonly label: string;
  /** One for each time. Null leaves a gap. */
  readonly values: readonly (number | null)[];
}

interface TimeChartProps {
  /** What a screen reader says of it. */
  label: string;
  timesMs: readonly number[];
  series: readonly Series[];
}

export function TimeChart({ label, timesMs, series }: TimeChartProps) {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<UPlot>(undefined);
  // A canvas does not follow the style sheet, so the chart is made again when either of these changes.
  const look = JSON.stringify({ theme: useTheme(), labels: series.map((each) => each.label) });

  useEffect(() => {
    const element = frame.current as HTMLDivElement;
    const { labels } = JSON.parse(look) as { labels: string[] };
    const chart = new UPlot(optionsOf(element, labels), undefined, element);
    plot.current = chart;
    const observer = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: HEIGHT_PX }),
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [look]);

  useEffect(() => {
    plot.current?.setData([
      timesMs.map((timeMs) => timeMs / 1000),
      ...series.map(({ values }) => [...values]),
    ]);
  });

  const latest = series.map((each) => `${each.label}: ${formatCompact(each.values.at(-1))}`).join(', ');
  return <div className="chart" ref={frame} role="img" aria-label={`${label}. ${latest}`} />;
}

function optionsOf(element: HTMLElement, labels: readonly string[]): UPlot.Options {
  const style = getComputedStyle(element);
  const token = (name: string) => style.getPropertyValue(`--${name}`);
  const axis = { stroke: token('muted'), font: `11px ${style.fontFamily}`, ticks: { show: false } };
  const clock = (seconds: number) => new Date(seconds * 1000).toTimeString().slice(0, 8);
  /** The legend gives the latest values while the pointer is away. */
  const shown = (chart: UPlot, seriesIndex: number, index: number | null) =>
    chart.data[seriesIndex]?.at(index ?? -1);
  return {
    width: element.clientWidth,
    height: HEIGHT_PX,
    padding: [12, 28, 0, 0],
    cursor: { y: false, drag: { x: false, y: false } },
    legend: { markers: { width: 0, fill: (_, index) => token(`series-${(index - 1) % COLOR_COUNT}`) } },
    scales: {
      x: {
        range: (_, min, max) => (max === null ? [null, null] : [Math.min(min, max - MIN_SPAN_SECONDS), max]),
      },
      y: { range: (_, __, max) => [0, Math.max(max ?? 0, 4) * 1.1] },
    },
    axes: [
      { ...axis, grid: { show: false }, space: 90, size: 30, values: (_, ticks) => ticks.map(clock) },
      {
        ...axis,
        grid: { stroke: token('line'), width: 1 },
        size: 52,
        space: 40,
        values: (_, ticks) => ticks.map(formatCompact),
      },
    ],
    series: [
      {
        label: 'Time',
        value: (chart, _, seriesIndex, index) => {
          const seconds = shown(chart, seriesIndex, index);
          return seconds ? clock(seconds) : '';
        },
      },
      ...labels.map((label, at): UPlot.Series => {
        const color = token(`series-${at % COLOR_COUNT}`);
        return {
          label,
          stroke: color,
          width: 2,
          fill: at === 0 ? `${color}1f` : undefined,
          points: { show: false },
          value: (chart, _, seriesIndex, index) => formatCompact(shown(chart, seriesIndex, index)),
        };
      }),
    ],
  };
}
