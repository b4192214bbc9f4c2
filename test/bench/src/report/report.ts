import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '../drivers/commands.js';
import type { KafkaTuning } from '../products/kafka/tuning.js';
import type { Row } from '../rows/row.js';
import { SHAPE_ROWS } from '../rows/shapes.js';
import { TARGET_ROWS } from '../rows/targets.js';
import { SECTIONS, type Section } from '../rows.js';
import { renderChart } from './chart.js';
import type { Environment } from './environment.js';
import { latencyPanel } from './latency-chart.js';
import { type Panel, renderLineChart } from './line-chart.js';
import { judge, type Outcome } from './outcome.js';
import { type Invocation, merge } from './results.js';
import { shapeTables } from './shape-tables.js';
import { costTable, latencyTable, markdownTable, targetTable } from './tables.js';

const RAW_FILE = 'raw.json';

const COST_LEGEND =
  'CPU is in seconds per million records. Other CPU is the rest of the machine, which includes the ' +
  "kernel's writeback. Disk bytes are per byte of key and value. A cluster's costs are summed over its servers.";

const LATENCY_LEGEND =
  'Each is the median over the runs. A system that receives clearly less than it is offered has fallen behind, ' +
  'and its latencies would go on growing in a longer run.';

export function describeMachine(run: Environment): string {
  return (
    `Tailrace ${run.tailrace} (${run.commit}) on Node ${run.node}${run.profiled ? ', under the profiler' : ''}, ` +
    `${run.date.slice(0, 10)}. ${run.cpu}, ${run.cores} cores shared by servers and clients, ` +
    `${Math.round(run.memoryBytes / 2 ** 30)} GiB, Linux ${run.linux}, ${run.fileSystem}.`
  );
}

function describeKafka({ version, jvm, clients, sweeps }: KafkaTuning): string[] {
  const line = (workload: string, client: string, settings: Settings) => [
    workload,
    client,
    Object.entries(settings)
      .map(([name, value]) => `\`${name}=${value}\``)
      .join(' '),
  ];
  const lines = Object.entries(clients).flatMap(([workload, { producers, consumer }]) => [
    ...Object.entries(producers).map(([system, settings]) => line(workload, `producer, ${system}`, settings)),
    ...(Object.keys(consumer).length > 0 ? [line(workload, 'consumer', consumer)] : []),
  ]);
  const swept = Object.keys(sweeps).length > 0;
  return [
    "### Kafka's settings",
    `Kafka ${version} on JDK ${jvm.jdk.version}, with the ${jvm.collector} collector and a ${jvm.brokerHeap} broker heap. ` +
      (swept ? 'These won the sweep.' : '**The sweep was skipped, so Kafka may do better than this.**'),
    ...(lines.length > 0 ? [markdownTable(['Workload', 'Client', 'Settings'], lines)] : []),
  ];
}

function describeInvocation({ rows, environment, kafka, samples }: Invocation): string[] {
  const hasCosts = samples.some(({ metrics }) => metrics.records !== undefined);
  const hasLatencies = samples.some(({ metrics }) => metrics.p99Seconds !== undefined);
  return [
    `## ${rows.length === 1 ? 'Row' : 'Rows'} ${rows.join(', ')}`,
    `${describeMachine(environment)} Runs of each system: ${environment.runs}.`,
    ...(hasCosts ? ['### Costs', COST_LEGEND, costTable(samples)] : []),
    ...(hasLatencies ? ['### Latency', LATENCY_LEGEND, latencyTable(samples)] : []),
    ...(kafka ? describeKafka(kafka) : []),
  ];
}

/** Each row that has been measured, with the samples of the invocation that measured it. */
function measured(shown: readonly Row[], results: readonly Invocation[]) {
  return shown.flatMap((row) =>
    results.filter(({ rows }) => rows.includes(row.number)).map(({ samples }) => ({ row, samples })),
  );
}

function outcomesOf(shown: readonly Row[], results: readonly Invocation[]): Outcome[] {
  return measured(shown, results).map(({ row, samples }) => judge(row, samples));
}

function latencyPanels(results: readonly Invocation[]): Panel[] {
  return measured(TARGET_ROWS, results).flatMap(({ row, samples }) => latencyPanel(row, samples));
}

function targetCharts(results: readonly Invocation[]): string[] {
  const latency = latencyPanels(results).length > 0 ? ['![Latency by percentile](latency.svg)'] : [];
  return ['![The same figures as bars](chart.svg)', ...latency];
}

function describeSection({ title, rows }: Section, results: readonly Invocation[]): string[] {
  const outcomes = outcomesOf(rows, results);
  if (outcomes.length === 0) return [];
  const charts = rows === TARGET_ROWS ? targetCharts(results) : [];
  return [`## ${title}`, (rows === SHAPE_ROWS ? shapeTables : targetTable)(outcomes), ...charts];
}

export function renderMarkdown(results: readonly Invocation[]): string {
  return [
    '# Benchmark results',
    'Each figure is a median, with the least and the greatest in brackets. M/s is million records a second. ' +
      `The sections below give the commit and the machine of each row, and [${RAW_FILE}](${RAW_FILE}) has every run.`,
    ...SECTIONS.flatMap((section) => describeSection(section, results)),
    ...results.flatMap(describeInvocation),
  ].join('\n\n');
}

/** Where a JDK was installed, and the pids and clock readings of a run, are of no use to a reader. */
function withoutLocalDetails(key: string, value: unknown): unknown {
  return key === 'home' || key === 'span' ? undefined : value;
}

export async function writeReport(folder: string, results: readonly Invocation[]): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'README.md'), `${renderMarkdown(results)}\n`);
  await writeFile(join(folder, 'chart.svg'), renderChart(outcomesOf(TARGET_ROWS, results)));
  const panels = latencyPanels(results);
  if (panels.length > 0)
    await writeFile(join(folder, 'latency.svg'), renderLineChart('Latency by percentile', panels));
  await writeFile(join(folder, RAW_FILE), `${JSON.stringify(results, withoutLocalDetails, 2)}\n`);
}

/** Replaces this invocation's rows in the folder's report, and keeps the others. */
export async function updateReport(folder: string, latest: Invocation): Promise<void> {
  const path = join(folder, RAW_FILE);
  const earlier: Invocation[] = existsSync(path) ? JSON.parse(await readFile(path, 'utf8')) : [];
  await writeReport(folder, merge(earlier, latest));
}
