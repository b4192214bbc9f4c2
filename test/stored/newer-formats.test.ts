import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startBroker } from '@tailrace/broker';
import { openEtcdStore, startController } from '@tailrace/controller';
import { startCluster } from '@tailrace/embedded';
import { nodePlatform } from '@tailrace/platform/node';
import { crc32c } from '@tailrace/records';
import { StoppedDirectory } from '@tailrace/storage/offline';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { startEtcd } from '../support/etcd.js';
import { dumpKeys, putKeys } from './etcd-keys.fixture.js';
import { filesUnder, readJson, setNumbers, unpack } from './sets.fixture.js';

const NEWER = 200;
const logger = pino({ enabled: false });
const refusalOf = (subject) => ({
  code: 'UNSUPPORTED_VERSION',
  message: expect.stringContaining(`${subject} has format version ${NEWER}, and this release reads`),
});

const newestSet = () => unpack(setNumbers().at(-1));
const edit = (path, change) => writeFileSync(path, change(readFileSync(path)));
const digestsUnder = (folder) =>
  filesUnder(folder).map((path) => [path, createHash('sha1').update(readFileSync(path)).digest('hex')]);

const inStateFile = (bytes) => `${bytes}`.replace(/ \d+ /, ` ${NEWER} `);

function inJournal(bytes) {
  bytes.writeUInt32LE(NEWER, 8);
  bytes.writeUInt32LE(crc32c(bytes.subarray(0, 32)), 32);
  return bytes;
}

function inHead(bytes) {
  for (const block of [bytes.subarray(0, 4096), bytes.subarray(4096)]) {
    block.writeUInt32LE(NEWER, 4);
    block.writeUInt32LE(crc32c(block.subarray(4)), 0);
  }
  return bytes;
}

test.each([
  ['identity', inStateFile],
  ['shard-0/checkpoint', inStateFile],
  ['shard-0/journal/03.journal', inJournal],
])('a broker and a repair refuse a newer %s, and change nothing', async (file, raiseVersion) => {
  const path = newestSet().broker(2);
  edit(join(path, file), raiseVersion);
  const before = digestsUnder(path);

  // It has no controller: one would be needed only to register, or to give up the shard as damaged.
  const start = startBroker({ id: 2, dataDirectory: path, host: '127.0.0.1', port: 0, logger });
  await expect(start).rejects.toMatchObject(refusalOf(file));
  const directory = await StoppedDirectory.open({ platform: nodePlatform, path });
  const repair = directory.repair({ acceptsLoss: true, report() {}, isReplicated: () => false });
  await expect(repair.finally(() => directory.close())).rejects.toMatchObject(refusalOf(file));
  expect(digestsUnder(path)).toEqual(before);
});

test('an embedded cluster refuses newer metadata files, and changes nothing', async () => {
  const set = newestSet();
  edit(join(set.controller, 'metadata.head'), inHead);
  const before = digestsUnder(set.cluster);
  await expect(startCluster({ dataDirectory: set.cluster })).rejects.toMatchObject(
    refusalOf('metadata.head'),
  );
  expect(digestsUnder(set.cluster)).toEqual(before);
});

test('a controller refuses a newer record in etcd, and changes nothing', async () => {
  const keys = readJson(newestSet().etcd);
  const key = Object.keys(keys).findLast((each) => each.includes('/topics/'));
  keys[key] = keys[key].replace(/\d+/, NEWER);
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  await putKeys(etcd, keys);

  const store = await openEtcdStore({ endpoints: [etcd.url] });
  const start = startController({ store, host: '127.0.0.1', port: 0, defaultReplicas: 2, logger });
  await expect(start).rejects.toMatchObject(refusalOf(`${key.split('/').at(-1)}"`));
  // The election, which comes before any record is read, marks its own write.
  expect(await dumpKeys(etcd)).toEqual({ ...keys, '/tailrace/last-write': expect.any(String) });
});
