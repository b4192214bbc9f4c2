import { spawnSync } from 'node:child_process';
import { mkdir, readFile } from 'node:fs/promises';
import { availableParallelism, cpus, release, totalmem } from 'node:os';
import { join } from 'node:path';
import { SEGMENT_BYTES } from '../harness/rig.js';
import type { Options } from '../options.js';
import { PUBLISHED_RESULTS, REPOSITORY } from '../paths.js';

export type Environment = Awaited<ReturnType<typeof describeEnvironment>>;

function outputOf(command: string, ...args: string[]): string {
  const { status, stdout } = spawnSync(command, args, { cwd: REPOSITORY, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : 'unknown';
}

/** Results that an earlier invocation published are no change to what is measured. */
function describeCommit(): string {
  const changes = outputOf('git', 'diff', '--name-only', 'HEAD', '--', `:(exclude)${PUBLISHED_RESULTS}`);
  return outputOf('git', 'describe', '--always') + (changes ? '-dirty' : '');
}

export async function describeEnvironment({
  runs,
  duration,
  warmUp,
  cpuProf,
  data,
}: Pick<Options, 'runs' | 'duration' | 'warmUp' | 'cpuProf' | 'data'>) {
  await mkdir(data, { recursive: true });
  const manifest: { version: string } = JSON.parse(await readFile(join(REPOSITORY, 'package.json'), 'utf8'));
  return {
    date: new Date().toISOString(),
    tailrace: manifest.version,
    commit: describeCommit(),
    node: process.versions.node,
    linux: release(),
    cpu: cpus()[0]?.model,
    cores: availableParallelism(),
    memoryBytes: totalmem(),
    fileSystem: outputOf('findmnt', '--noheadings', '--output=FSTYPE', `--target=${data}`),
    runs,
    durationSeconds: duration,
    warmUpSeconds: warmUp,
    segmentBytes: SEGMENT_BYTES,
    profiled: cpuProf,
  };
}
