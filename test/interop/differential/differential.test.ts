import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Kafka, startKafka } from '../harness/kafka.js';
import { startTailrace, type Tailrace } from '../harness/tailrace.js';
import { DIFFERENCES } from './differences.js';
import { KAFKA_SETTINGS, kafkaBroker, warmedUp } from './kafka-broker.js';
import { SEQUENCES, Trial } from './trial.js';

const DEFAULT_SEEDS = '1-32';
const SEEDS_AT_ONCE = 8;
const TIMEOUT_PER_SEED_MS = 60_000;

/** One seed, or a range such as `100-150`. */
const chosenSeeds = process.env.DIFFERENTIAL_SEEDS ?? DEFAULT_SEEDS;
const [first, last = first] = chosenSeeds.split('-').map(Number);
if (!(last >= first)) throw new Error(`DIFFERENTIAL_SEEDS must be like 17 or 100-150, not "${chosenSeeds}".`);

describe(`Kafka and Tailrace, on seeds ${chosenSeeds}`, () => {
  let kafka: Kafka;
  let tailrace: Tailrace;
  let trial: Trial;

  beforeAll(async () => {
    kafka = await startKafka(KAFKA_SETTINGS);
    tailrace = await startTailrace();
    trial = await Trial.between(
      await kafkaBroker(kafka.address),
      await warmedUp({ address: tailrace.address }),
    );
  });
  afterAll(() => Promise.all([kafka?.close(), tailrace?.close()]));

  test.each(Object.keys(SEQUENCES))(
    'answer alike about %s',
    async (kind) => {
      const knownFailures = trial.failures.length;
      let seed = first;
      const lane = async () => {
        while (seed <= last) await trial.run(kind, seed++);
      };
      await Promise.all(Array.from({ length: SEEDS_AT_ONCE }, lane));
      const failures = trial.failures.slice(knownFailures);
      if (failures.length > 0) expect.fail(failures.join('\n\n'));
    },
    (last - first + 1) * TIMEOUT_PER_SEED_MS,
  );

  describe.runIf(chosenSeeds === DEFAULT_SEEDS)('have by then', () => {
    test('been sent every version that Tailrace advertises, and each API both rightly and wrongly', () => {
      expect(trial.gaps).toEqual([]);
    });

    test('shown every difference in the table', () => {
      expect(DIFFERENCES.map(({ name }) => name).filter((name) => !trial.differencesSeen.has(name))).toEqual(
        [],
      );
    });
  });
});

test('the docs list exactly the differences in the table, with their reasons', async () => {
  const docs = await readFile(new URL('../../../docs/kafka.md', import.meta.url), 'utf8');
  const section = docs.split(/^## /m).find((each) => each.startsWith('Differences from Kafka'));
  const rows = section.split('\n').filter((line) => line.startsWith('| '));
  expect(rows.slice(1)).toEqual(DIFFERENCES.map(({ name, reason }) => `| ${name} | ${reason} |`));
});
