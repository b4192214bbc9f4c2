import { Router } from '@tailrace/connection';
import { expect, test } from 'vitest';
import { Assignment } from '../../packages/consumer/src/assignment.js';
import { Readers } from '../../packages/consumer/src/loops/readers.js';
import { consumerSettings } from '../../packages/consumer/src/options.js';
import { BATCH, scriptedLog } from './scripted-log.fixture.js';
import { range } from './topics.fixture.js';

async function feedOf(endOffset) {
  const world = await scriptedLog(endOffset);
  const { platform } = world;
  const settings = consumerSettings({
    brokers: 'a:9092',
    topics: ['log'],
    platform,
    maxBytes: 200_000,
    maxRecords: 3,
  });
  const router = new Router(settings);
  const assignment = new Assignment(router, settings, () => undefined);
  const worker = { firstUnfinished: () => undefined, release: async () => {} };
  const feed = new Readers({ settings, router, assignment }).prepareFeed({})(worker);
  const portions = [];
  const nextPortions = () => feed.next((portion) => portions.push(portion)).then(() => portions.splice(0));
  return { ...world, nextPortions };
}

test.each([0, 1, 100])('holding a claim for %i ms again and again fetches nothing twice', async (holdMs) => {
  const { nextPortions, log, run, simulation } = await feedOf(300);
  const offsets = [];
  for (let next = nextPortions(); offsets.length < 300; ) {
    const portions = await run(next);
    for (const { records } of portions) offsets.push(...records.map(({ offset }) => offset));
    portions[0].claim.setHeld(true);
    next = nextPortions();
    await simulation.runFor(holdMs);
    portions[0].claim.setHeld(false);
  }
  expect(offsets).toEqual(range(0, 300));
  expect(log.sentBytes).toBe(300 * BATCH.length);
});

test('a claim that stays held is fed nothing, and is sent little more than a window', async () => {
  const { nextPortions, log, run, simulation } = await feedOf(100_000);
  const [{ claim }] = await run(nextPortions());
  claim.setHeld(true);
  const fed = [];
  void nextPortions().then((portions) => fed.push(portions));
  await simulation.runFor(60_000);
  expect(fed).toEqual([]);
  expect(log.sentBytes).toBeLessThan(1_000_000);
});
