import { SeededRandom } from '@tailrace/platform/simulated';
import { expect, test } from 'vitest';
import { runJob } from './run-job.js';
import { CAPS } from './target.js';

const built = (path) => new URL(`../dist/${path}`, import.meta.url).href;
const plantedIndex = Array.from({ length: 1000 }).findIndex(
  (_, index) => new SeededRandom(`3/${index}`).below(100) === 0,
);

test.each([
  ['an undeclared error', /Planted/, {}],
  ['an abort', /SIGKILL/, {}],
  ['an endless loop', /ran for over 300 ms/, { inputMs: 300 }],
  ['an endless wait', /will never happen/, {}],
  ['a growing heap', /heap out of memory/, { heapMib: 32, inputMs: 30_000 }],
  ['growing buffers', /over 160 MiB of memory/, { memoryMib: 160, inputMs: 30_000 }],
  ['a huge buffer that is never touched', /over 512 MiB of buffers/, {}],
])('the harness catches %s, and names its input', async (target, report, caps) => {
  const job = { module: built('planted.js'), target, seed: 3, caps: { ...CAPS, ...caps } };
  expect(await runJob({ ...job, firstIndex: 0, count: 1000 })).toEqual({
    index: plantedIndex,
    report: expect.stringMatching(report),
  });
});

test('a target that refuses every input fails', async () => {
  const job = { module: built('planted.js'), target: 'stale samples', seed: 3, caps: CAPS };
  expect((await runJob({ ...job, firstIndex: 0, count: 1000 })).report).toMatch(/refused every input/);
});

test('an index replays its input alone', async () => {
  const job = { module: built('planted.js'), target: 'an undeclared error', seed: 3, count: 1, caps: CAPS };
  expect((await runJob({ ...job, firstIndex: plantedIndex })).report).toMatch(/^Input: 00\n.*Planted/s);
  expect(await runJob({ ...job, firstIndex: plantedIndex - 1 })).toMatchObject({ accepted: 1, refused: 0 });
});
