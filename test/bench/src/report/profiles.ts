import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Span } from '../experiments/experiment.js';
import { SYSTEMS } from '../systems.js';
import type { Invocation } from './results.js';
import { GARBAGE_COLLECTION, IDLE, readSelfTimes, type SelfTimes, totalMicros } from './self-time.js';
import { markdownTable } from './tables.js';

const TOP_FUNCTIONS = 8;
const SECTION_START = '\n\n## ';

const INTRODUCTION =
  '# Profiles\n\n' +
  "Shares of one thread's time in the timed runs, by each function's own time. A function includes what was " +
  "inlined into it, and a native one includes its system calls. `(program)` is Node's own native code. Threads " +
  "that wait for the disk are not shown, so waiting for them counts as idle. A cluster's brokers are averaged.";

/** A share and a name for each line of a role's columns. */
function linesOf(times: SelfTimes): [string, string][] {
  const total = totalMicros(times);
  const share = (name: string) => `${((100 * (times.get(name) ?? 0)) / total).toFixed(1)}%`;
  const top = [...times]
    .filter(([name]) => name !== IDLE && name !== GARBAGE_COLLECTION)
    .sort(([, a], [, b]) => b - a)
    .slice(0, TOP_FUNCTIONS);
  return [
    [share(IDLE), 'Idle'],
    [share(GARBAGE_COLLECTION), 'Garbage collection'],
    ...top.map(([name]): [string, string] => [share(name), name]),
  ];
}

async function tablesOf(folder: string, spans: readonly Span[]): Promise<string[]> {
  const tables: string[] = [];
  for (const role of Object.keys(spans[0]?.roles ?? {})) {
    const pids = new Set(spans.flatMap(({ roles }) => roles[role] ?? []));
    const times = await readSelfTimes(folder, pids, spans);
    if (times.size > 0) tables.push(markdownTable(['Share', role], linesOf(times)));
  }
  return tables;
}

/** A section, without its heading's marks, for each series whose processes left profiles in the folder. */
export async function describeProfiles(
  folder: string,
  { environment, samples }: Invocation,
): Promise<string[]> {
  const spansByTitle = new Map<string, Span[]>();
  for (const { measurement, system, metrics } of samples) {
    const title = `${measurement}: ${SYSTEMS[system].title}`;
    if (metrics.span) spansByTitle.set(title, [...(spansByTitle.get(title) ?? []), metrics.span]);
  }
  const sections: string[] = [];
  for (const [title, spans] of spansByTitle) {
    const tables = await tablesOf(folder, spans);
    const origin = `Commit ${environment.commit}, on Node ${environment.node}.`;
    if (tables.length > 0) sections.push([title, origin, ...tables].join('\n\n'));
  }
  return sections;
}

/** Replaces the sections of the same titles in the folder's page, and keeps the others. */
export async function updateProfiles(folder: string, sections: readonly string[]): Promise<void> {
  const path = join(folder, 'profiles.md');
  const [, ...earlier] = existsSync(path)
    ? (await readFile(path, 'utf8')).trimEnd().split(SECTION_START)
    : [];
  const byTitle = new Map([...earlier, ...sections].map((section) => [section.split('\n')[0], section]));
  await writeFile(path, `${[INTRODUCTION, ...byTitle.values()].join(SECTION_START)}\n`);
}
