import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FRANZ_GO } from '../clients/clients.js';
import { Driver, type Received } from '../clients/driver.js';
import { eventually, readNatively } from '../clients/native.js';
import { record } from '../clients/samples.js';
import { openLab } from '../harness/lab.js';
import { startTailrace } from '../harness/tailrace.js';
import { APPLICATION, startInstance } from './instance.js';

const PARTITIONS = [0, 1, 2];
const ROUND_INTERVAL_MS = 25;
const REPARTITION = `${APPLICATION}-words-repartition`;
const TOPICS = ['lines', REPARTITION, `${APPLICATION}-totals-changelog`, 'counts'];

/** Enough words to reach every partition. */
const vocabulary = (prefix: string) => Array.from({ length: 20 }, (_, index) => `${prefix}-${index}`);
const WORDS = vocabulary('word');

/** Writes lines until it is told to finish, and counts their words itself. */
class Input {
  readonly totals = new Map<string, number>();
  wordCount = 0;
  readonly #driver: Driver;
  readonly #flowing: Promise<void>;
  #finishing = false;

  constructor(driver: Driver) {
    this.#driver = driver;
    this.#flowing = this.#flow();
    // A failure is reported by `finish`.
    this.#flowing.catch(() => {});
  }

  /** Ends each path through the application with words of its own. Once those are counted, nothing is on its way. */
  async finish(): Promise<string[]> {
    this.#finishing = true;
    await this.#flowing;
    const lastLines = PARTITIONS.map((partition) => vocabulary(`last-${partition}`));
    await this.#write(lastLines);
    return lastLines.flat();
  }

  async #flow() {
    for (let round = 0; !this.#finishing; round++) {
      const word = (step: number) => WORDS[(round * step) % WORDS.length];
      await this.#write(PARTITIONS.map((partition) => [word(1), word(3), word(partition + 4)]));
      await sleep(ROUND_INTERVAL_MS);
    }
  }

  async #write(lines: string[][]) {
    const records = lines.map((words, partition) => ({ ...record(null, words.join(' ')), partition }));
    expect(await this.#driver.produce('lines', records)).toEqual(records.map(() => null));
    for (const word of lines.flat()) {
      this.totals.set(word, (this.totals.get(word) ?? 0) + 1);
      this.wordCount++;
    }
  }
}

/** Each word's counts, in the order in which they were written. */
function updatesOf(records: Received[]) {
  const updates: Record<string, number[]> = {};
  for (const { key, value } of records) {
    updates[`${key}`] ??= [];
    updates[`${key}`].push(Number(value.readBigInt64BE()));
  }
  return updates;
}

test('Kafka Streams counts exactly across a killed broker and a killed instance', {
  timeout: 400_000,
}, async (context) => {
  await using cluster = await startTailrace({ size: 3 });
  await using lab = await openLab();
  const { admin, address } = cluster;
  for (const name of ['lines', 'counts']) await admin.createTopic({ name, partitions: PARTITIONS.length });
  const [survivor, doomed] = await Promise.all([0, 1].map(() => startInstance(lab, address, context)));

  const driver = await Driver.start(FRANZ_GO, address, context);
  const reader = await driver.join('reader', 'counts', 'committed');
  const input = new Input(driver);
  /** Waits until words that have not been written yet are counted, so it passes only while input flows. */
  async function expectProgress() {
    const written = input.wordCount;
    await lab.wait(
      'counts',
      eventually(() => expect(reader.records.length).toBeGreaterThan(written)),
    );
  }

  await expectProgress();
  const { coordinatorId } = await survivor.freezeInTransaction();
  const leaders = await Promise.all(
    TOPICS.map(async (topic) => (await admin.describeTopic(topic)).partitions.map(({ leader }) => leader)),
  );
  await cluster.brokers.find(({ id }) => id === coordinatorId).kill();
  survivor.thaw();
  expect(leaders).toEqual(TOPICS.map(() => expect.arrayContaining([coordinatorId])));

  await expectProgress();
  await doomed.freezeInTransaction();
  await doomed.stop('SIGKILL');
  await expectProgress();
  await eventually(async () =>
    expect(await doomed.transaction()).toMatchObject({ transactionState: 'CompleteAbort' }),
  );

  const lastWords = await input.finish();
  await eventually(() =>
    expect(Object.keys(updatesOf(reader.records))).toEqual(expect.arrayContaining(lastWords)),
  );
  await survivor.stop('SIGTERM');

  const exact = Object.fromEntries(
    [...input.totals].map(([word, total]) => [word, Array.from({ length: total }, (_, index) => index + 1)]),
  );
  expect(updatesOf(reader.records)).toEqual(exact);
  expect(reader.errors).toEqual([]);
  expect(updatesOf(await readNatively(cluster, 'counts'))).toEqual(exact);
  // The kill left counts that were written and then aborted, and Streams has trimmed what it had consumed.
  const written = await readNatively(cluster, 'counts', { isolation: 'uncommitted' });
  expect(written.length).toBeGreaterThan(input.wordCount);
  for (const { startOffset } of await admin.listOffsets(REPARTITION)) expect(startOffset).toBeGreaterThan(0);
});
