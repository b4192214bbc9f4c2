export interface Series {
  readonly name: string;
  readonly labels: Record<string, string>;
  readonly value: number;
}

/** What an endpoint served. A line that is not in Prometheus's text format is an error. */
export class Scrape {
  readonly text: string;
  readonly series: Series[];

  constructor(text: string) {
    this.text = text;
    this.series = text
      .split('\n')
      .filter((line) => line !== '' && !line.startsWith('# '))
      .map(parseLine);
  }

  /** The metrics that have a series, by the names in their `# TYPE` lines. */
  get metricNames(): string[] {
    return Array.from(this.text.matchAll(/^# TYPE (\w+)/gm), ([, name]) => name as string);
  }

  select(name: string, labels: Record<string, string | number> = {}): Series[] {
    return this.series.filter(
      (each) =>
        each.name === name && Object.entries(labels).every(([key, value]) => each.labels[key] === `${value}`),
    );
  }

  /** Undefined if no series matches. */
  sum(name: string, labels?: Record<string, string | number>): number | undefined {
    const found = this.select(name, labels);
    return found.length > 0 ? found.reduce((total, { value }) => total + value, 0) : undefined;
  }
}

export async function scrape(address: string): Promise<Scrape> {
  const response = await fetch(`http://${address}/metrics`);
  const body = await response.text();
  if (!response.ok) throw new Error(`The scrape failed with ${response.status}: ${body}`);
  return new Scrape(body);
}

export async function probe(address: string, path: string): Promise<{ status: number; body: string }> {
  const response = await fetch(`http://${address}${path}`);
  return { status: response.status, body: (await response.text()).trim() };
}

function parseLine(line: string): Series {
  const [, name, labels = '', value] =
    /^(\w+)(?:\{((?:\w+="(?:[^"\\]|\\[\\"n])*",?)+)\})? (\S+)$/.exec(line) ?? [];
  if (!name || Number.isNaN(Number(value))) throw new Error(`Not a series: ${line}`);
  const pairs = Array.from(labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g), ([, key, text = '']) => [
    key,
    text.replace(/\\(.)/g, (_, escaped) => (escaped === 'n' ? '\n' : escaped)),
  ]);
  return { name, labels: Object.fromEntries(pairs), value: Number(value) };
}
