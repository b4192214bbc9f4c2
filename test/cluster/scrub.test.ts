import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SMALL_STORAGE_LIMITS } from '@tailrace/broker';
import { startCluster } from '@tailrace/embedded';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { consumerOf, numbered, numbersOf, range, readToEnd, write } from '../consumer/topics.fixture.js';
import { eventually } from '../support/eventually.js';
import { temporaryFolder } from '../support/processes.js';

const GROUPS = range(0, 3).map((number) => numbered(number, number + 1, { sizeBytes: 20_000 }));

function segmentsOf(dataDirectory, topic, count) {
  return eventually(() => {
    const paths = readdirSync(dataDirectory, { recursive: true })
      .filter((name) => name.includes(`${topic}-0.`) && name.endsWith('.log'))
      .map((name) => join(dataDirectory, name));
    expect(paths.filter((path) => readFileSync(path).length > 60_000)).toHaveLength(count);
    return paths;
  });
}

function flip(path, position) {
  const bytes = readFileSync(path);
  bytes[position] ^= 0x10;
  writeFileSync(path, bytes, { flag: 'r+' });
}

test('bytes that nobody reads are restored though every replica is damaged, and a sole replica serves the rest', async () => {
  const dataDirectory = temporaryFolder();
  const logged = [];
  await using cluster = await startCluster({
    size: 3,
    dataDirectory,
    topics: [
      { name: 'shared', replicas: 3 },
      { name: 'sole', replicas: 1 },
    ],
    storage: { ...SMALL_STORAGE_LIMITS, tailMs: 50, scrubPauseMs: 100 },
    logger: pino({ level: 'warn' }, { write: (line) => logged.push(JSON.parse(line).msg) }),
  });
  for (const topic of ['shared', 'sole']) await write(cluster, topic, GROUPS);
  const replicas = await segmentsOf(dataDirectory, 'shared', 3);
  const sound = readFileSync(replicas[0]);

  for (const [index, path] of replicas.entries()) flip(path, 10_000 + index * 20_000);
  await eventually(() =>
    expect(replicas.map((path) => readFileSync(path).equals(sound))).toEqual([true, true, true]),
  );
  expect(numbersOf(await readToEnd(consumerOf(cluster, 'shared')))).toEqual(range(0, 3));

  flip((await segmentsOf(dataDirectory, 'sole', 1))[0], 10_000);
  await eventually(() =>
    expect(logged).toContainEqual(expect.stringMatching(/sole\/0 is damaged.*offsets 0 to 0/)),
  );
  await write(cluster, 'sole', [numbered(3, 4)]);
  const consumer = consumerOf(cluster, 'sole');
  await consumer.seek({ topic: 'sole', partition: 0 }, { offset: 1 });
  expect(numbersOf(await readToEnd(consumer))).toEqual(range(1, 4));
});
