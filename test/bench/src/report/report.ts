import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '../drivers/commands.js';
import type { Sample } from '../experiments/experiment.js';
import type { KafkaTuning } from '../products/kafka/tuning.js';
import type { Row } from '../rows.js';
import { renderChart } from './chart.js';
import type { Environment } from './environment.js';
import { judge } from './outcome.js';
import { costTable, markdownTable, targetTable } from './tables.js';

export interface Results {
  readonly environment: Environment;
  readonly kafka: KafkaTuning | undefined;
  readonly samples: readonly Sample[];
}

function describeRun(run: Environment): string {
  return (
    `Tailrace ${run.tailrace} (${run.commit}) on Node ${run.node}${run.profiled ? ', under the profiler' : ''}, ` +
    `${run.date.slice(0, 10)}. ${run.cpu}, ${run.cores} cores shared by broker and client, ` +
    `${Math.round(run.memoryBytes / 2 ** 30)} GiB, Linux ${run.linux}, ${run.fileSystem}. ` +
    `Runs of each system: ${run.runs}. Each figure is a median, with the least and the greatest in brackets. ` +
    'M/s is million records a second.'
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
    "## Kafka's settings",
    `Kafka ${version} on JDK ${jvm.jdk.version}, with the ${jvm.collector} collector and a ${jvm.brokerHeap} broker heap. ` +
      (swept ? 'These won the sweep.' : '**The sweep was skipped, so Kafka may do better than this.**'),
    markdownTable(['Workload', 'Client', 'Settings'], lines),
  ];
}

export function renderMarkdown(rows: readonly Row[], { environment, kafka, samples }: Results): string {
  return [
    '# Benchmark results',
    describeRun(environment),
    targetTable(rows.map((row) => judge(row, samples))),
    '![The same figures as bars](chart.svg)',
    '## Costs',
    'CPU is in seconds per million records. Other CPU is the rest of the machine, which includes the ' +
      "kernel's writeback. Disk bytes are per byte of key and value. [raw.json](raw.json) has every run.",
    costTable(samples),
    ...(kafka ? describeKafka(kafka) : []),
  ].join('\n\n');
}

/** A JDK is told by its version; where it was installed is of no use to a reader. */
function withoutJdkHome(key: string, value: unknown): unknown {
  return key === 'home' ? undefined : value;
}

export async function writeReport(folder: string, rows: readonly Row[], results: Results): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'README.md'), `${renderMarkdown(rows, results)}\n`);
  await writeFile(join(folder, 'chart.svg'), renderChart(rows.map((row) => judge(row, results.samples))));
  await writeFile(join(folder, 'raw.json'), `${JSON.stringify(results, withoutJdkHome, 2)}\n`);
}
