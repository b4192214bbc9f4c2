import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../paths.js';
import { describeProfiles, updateProfiles } from './profiles.js';

const FRAMES = [
  { functionName: '(idle)', url: '' },
  { functionName: '(garbage collector)', url: '' },
  { functionName: 'append', url: pathToFileURL(join(REPOSITORY, 'packages/log.js')).href, lineNumber: 6 },
  { functionName: 'warmUp', url: '' },
];

/** With a sample of each given frame every millisecond, from 1 ms on. */
function profile(...samples) {
  const nodes = FRAMES.map((callFrame, id) => ({ id, callFrame }));
  return JSON.stringify({ nodes, startTime: 0, samples, timeDeltas: samples.map(() => 1000) });
}

test("shows the busiest thread's timed runs alone, and keeps the page's other sections", async ({
  onTestFinished,
}) => {
  const folder = await mkdtemp(join(tmpdir(), 'profiles-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'CPU.1.1.77.0.001.cpuprofile'), profile(3, 3, 0, 0, 0, 3, 3));
  await writeFile(join(folder, 'CPU.1.1.77.1.002.cpuprofile'), profile(3, 3, 0, 1, 2, 2, 3));
  const span = { startMs: 2, endMs: 6, roles: { Client: [78], Shard: [77] } };
  const samples = [{ measurement: 'produce', system: 'tailrace', metrics: { span } }];

  await updateProfiles(folder, ['produce: Tailrace\n\nold', 'consume: Tailrace\n\nkept']);
  await updateProfiles(
    folder,
    await describeProfiles(folder, { environment: { commit: 'abc', node: '24' }, samples }),
  );

  const page = await readFile(join(folder, 'profiles.md'), 'utf8');
  expect(page.split('\n').filter(Boolean).slice(2)).toEqual([
    '## produce: Tailrace',
    'Commit abc, on Node 24.',
    '| Share | Shard |',
    '| --- | --- |',
    '| 25.0% | Idle |',
    '| 25.0% | Garbage collection |',
    '| 50.0% | `append` packages/log.js:7 |',
    '## consume: Tailrace',
    'kept',
  ]);
});
