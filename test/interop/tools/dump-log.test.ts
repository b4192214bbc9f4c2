import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Producer } from '@tailrace/producer';
import { COMPRESSIONS } from '@tailrace/records';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually } from '../clients/native.js';
import { startTailrace, type Tailrace } from '../harness/tailrace.js';
import { openToolbox, type Toolbox } from './toolbox.js';

const COMPACTED_NAME = /\d{20}\.\d+\.log$/;
const CRC_POSITION = 17;
/** The tool lists the gaps of any compacted segment, Kafka's too. */
const GAPS = expect.stringMatching(
  /^Non-consecutive offsets in \S+\n +-1 is followed by 1\n +1 is followed by 6\n$/,
);

let tailrace: Tailrace;
let tools: Toolbox;

beforeAll(async () => {
  [tailrace, tools] = await Promise.all([startTailrace(), openToolbox()]);
});
afterAll(() => Promise.all([tools?.close(), tailrace?.close()]));

/** Makes a topic with a batch for each list of keys. A record's timestamp and value tell its offset. */
async function write(
  topic: string,
  compression: string,
  batches: string[][],
  config: Record<string, string>,
) {
  await tailrace.admin.createTopic({ name: topic, config });
  await using producer = new Producer({ brokers: tailrace.address, compression });
  let offset = 0;
  const record = (key: string) => ({
    key,
    timestamp: 1000 + offset,
    value: valueAt(offset++),
    headers: { hop: '1' },
  });
  for (const keys of batches) await producer.sendMany(topic, keys.map(record));
}

const valueAt = (offset: number) => `${offset}`.padStart(600, '.');

const recordLine = (offset: number, key: string) =>
  expect.stringMatching(
    `^\\| offset: ${offset} CreateTime: ${1000 + offset} .* headerKeys: \\[hop\\] key: ${key} payload: ${valueAt(offset)}$`,
  );

async function segmentsOf(topic: string) {
  const logs = join(tailrace.brokers[0].data, 'shard-0/logs');
  const paths = (await readdir(logs, { recursive: true })).filter((path) => path.startsWith(`${topic}-0.`));
  return paths
    .filter((path) => path.endsWith('.log'))
    .sort()
    .map((path) => join(logs, path));
}

async function dump(paths: string[], stderr = '') {
  const lines = await tools.run(
    `kafka-dump-log.sh --deep-iteration --print-data-log --files ${paths.join()}`,
    { stderr },
  );
  const starting = (...starts: string[]) =>
    lines.filter((line) => starts.some((start) => line.startsWith(start)));
  expect(starting('Dumping ', 'Log starting offset: ', 'baseOffset: ', '| ')).toEqual(lines);
  return { batches: starting('baseOffset: '), records: starting('| ') };
}

test.each(COMPRESSIONS)('kafka-dump-log reads segments with the codec %s', async (codec) => {
  const keys = [
    ['a', 'b', 'c'],
    ['d', 'e'],
  ];
  await write(codec, codec, keys, { 'segment.ms': '1s' });
  await eventually(async () => {
    const { batches, records } = await dump(await segmentsOf(codec));
    expect(records).toEqual(keys.flat().map((key, offset) => recordLine(offset, key)));
    expect(batches).toEqual(
      keys.map(() => expect.stringMatching(`compresscodec: ${codec} crc: \\d+ isvalid: true$`)),
    );
  });
});

test('kafka-dump-log reads compacted segments, and would notice a wrong CRC', async () => {
  const keys = [['a', 'kept', 'b'], ['a', 'b'], ['a'], ['b', 'a']];
  await write('compacted', 'lz4', keys, {});
  await tailrace.admin.alterTopic('compacted', {
    config: { 'cleanup.policy': 'compact', 'max.compaction.lag.ms': '100ms' },
  });
  const { batches, records, paths } = await eventually(async () => {
    const paths = (await segmentsOf('compacted')).filter((path) => COMPACTED_NAME.test(path));
    expect(paths).toHaveLength(1);
    return { ...(await dump(paths, GAPS)), paths };
  });
  expect(records).toEqual([recordLine(1, 'kept'), recordLine(6, 'b'), recordLine(7, 'a')]);
  expect(batches).toEqual(
    [
      '0 lastOffset: 2 count: 1',
      '3 lastOffset: 4 count: 0',
      '5 lastOffset: 5 count: 0',
      '6 lastOffset: 7 count: 2',
    ].map((span) => expect.stringMatching(`^baseOffset: ${span} .* isvalid: true$`)),
  );

  const damaged = await readFile(paths[0]);
  damaged[CRC_POSITION] ^= 1;
  const copy = await tools.file('00000000000000000000.log', damaged);
  expect((await dump([copy], GAPS)).batches[0]).toMatch(/isvalid: false$/);
});
