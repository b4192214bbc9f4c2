import { formatMetric, type MetricName } from './metrics.js';
import { MARGIN, svgDocument } from './svg.js';

const PANEL_HEIGHT = 210;
const PLOT = { left: 96, top: 36, width: 500, height: 140 };
const MOST_X_LABELS = 7;
const LINEAR_STEPS = 4;
const COLOURS = ['#1c8fa3', '#e8892b', '#7d5ba6'];

export interface Panel {
  readonly title: string;
  /** Gives the unit. */
  readonly metric: MetricName;
  readonly logarithmic?: boolean;
  /** One for each value of a line. They are evenly spaced. */
  readonly xLabels: readonly string[];
  readonly lines: readonly { readonly label: string; readonly values: readonly number[] }[];
}

/** The values to mark, and where a value lies from 0 at the bottom to 1 at the top. */
function scaleOf({ logarithmic, lines }: Panel): { marks: number[]; share(value: number): number } {
  const values = lines.flatMap((line) => line.values);
  const greatest = Math.max(...values);
  if (!logarithmic) {
    const marks = Array.from({ length: LINEAR_STEPS + 1 }, (_, step) => (greatest * step) / LINEAR_STEPS);
    return { marks, share: (value) => value / greatest };
  }
  const lowest = Math.floor(Math.log10(Math.min(...values)));
  const decades = Math.floor(Math.log10(greatest)) + 1 - lowest;
  const marks = Array.from({ length: decades + 1 }, (_, decade) => 10 ** (lowest + decade));
  return { marks, share: (value) => (Math.log10(value) - lowest) / decades };
}

function drawPanel(panel: Panel): string[] {
  const { title, metric, xLabels, lines } = panel;
  const { marks, share } = scaleOf(panel);
  const x = (index: number) => Math.round(PLOT.left + (index / Math.max(1, xLabels.length - 1)) * PLOT.width);
  const y = (value: number) => Math.round(PLOT.top + (1 - share(value)) * PLOT.height);
  const stride = Math.ceil(xLabels.length / MOST_X_LABELS);
  return [
    `<text x="${MARGIN}" y="20" font-weight="bold">${title}</text>`,
    ...marks.map(
      (mark) =>
        `<path d="M${PLOT.left} ${y(mark)}h${PLOT.width}" stroke="#dee2e6"/>` +
        `<text x="${PLOT.left - 8}" y="${y(mark) + 4}" text-anchor="end">${formatMetric(metric, mark)}</text>`,
    ),
    ...xLabels
      .map(
        (label, index) =>
          `<text x="${x(index)}" y="${PLOT.top + PLOT.height + 18}" text-anchor="middle">${label}</text>`,
      )
      .filter((_, index) => index % stride === 0),
    ...lines.map(({ label, values }, line) => {
      const points = values.map((value, index) => `${x(index)},${y(value)}`).join(' ');
      return (
        `<polyline points="${points}" fill="none" stroke="${COLOURS[line]}" stroke-width="2"/>` +
        `<text x="${PLOT.left + PLOT.width + 24}" y="${PLOT.top + 12 + 18 * line}" fill="${COLOURS[line]}">${label}</text>`
      );
    }),
  ];
}

/** Panels of up to three lines, one above another. */
export function renderLineChart(title: string, panels: readonly Panel[]): string {
  const drawn = panels.map(
    (panel, index) =>
      `<g transform="translate(0 ${index * PANEL_HEIGHT})">\n${drawPanel(panel).join('\n')}\n</g>`,
  );
  return svgDocument(title, panels.length * PANEL_HEIGHT, drawn);
}
