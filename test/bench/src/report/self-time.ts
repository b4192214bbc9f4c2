// Where threads spent their time, from the profiles that `node --cpu-prof` writes.

import { readdir, readFile } from 'node:fs/promises';
import type { Profiler, Runtime } from 'node:inspector';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Span } from '../experiments/experiment.js';
import { REPOSITORY } from '../paths.js';

export const IDLE = '`(idle)`';
export const GARBAGE_COLLECTION = '`(garbage collector)`';

/** Microseconds, by function and its place, in Markdown. */
export type SelfTimes = Map<string, number>;

function add(times: SelfTimes, name: string, micros: number): void {
  times.set(name, (times.get(name) ?? 0) + micros);
}

export function totalMicros(times: SelfTimes): number {
  return [...times.values()].reduce((sum, micros) => sum + micros, 0);
}

function placeOf(url: string): string {
  const path = url.startsWith('file:') ? fileURLToPath(url) : url;
  if (!path.startsWith('/')) return path;
  return relative(REPOSITORY, path).replace(/^.*node_modules\//, '');
}

function describeFrame({ functionName, url, lineNumber }: Runtime.CallFrame): string {
  const name = `\`${functionName || '(anonymous)'}\``;
  return url ? `${name} ${placeOf(url)}:${lineNumber + 1}` : name;
}

/** A profile's clock is the machine's monotonic one, in microseconds. */
function selfTimes(profile: Profiler.Profile, spans: readonly Span[]): SelfTimes {
  const { nodes, startTime, samples = [], timeDeltas = [] } = profile;
  const names = new Map(nodes.map(({ id, callFrame }) => [id, describeFrame(callFrame)]));
  const times: SelfTimes = new Map();
  let atMicros = startTime;
  for (const [index, id] of samples.entries()) {
    const micros = timeDeltas[index] ?? 0;
    atMicros += micros;
    const atMs = atMicros / 1000;
    if (spans.some(({ startMs, endMs }) => atMs > startMs && atMs <= endMs))
      add(times, names.get(id) ?? '', micros);
  }
  return times;
}

function busyMicros(times: SelfTimes): number {
  return totalMicros(times) - (times.get(IDLE) ?? 0);
}

/** The sum over these processes, each by its busiest thread. A process that left no profile adds nothing. */
export async function readSelfTimes(
  folder: string,
  pids: Iterable<number>,
  spans: readonly Span[],
): Promise<SelfTimes> {
  const files = await readdir(folder, { recursive: true });
  const sum: SelfTimes = new Map();
  for (const pid of pids) {
    let busiest: SelfTimes = new Map();
    // A profile is named CPU.<date>.<time>.<pid>.<thread>.<sequence>.cpuprofile.
    for (const file of files.filter((path) => basename(path).split('.')[3] === `${pid}`)) {
      const times = selfTimes(JSON.parse(await readFile(join(folder, file), 'utf8')), spans);
      if (busyMicros(times) > busyMicros(busiest)) busiest = times;
    }
    for (const [name, micros] of busiest) add(sum, name, micros);
  }
  return sum;
}
