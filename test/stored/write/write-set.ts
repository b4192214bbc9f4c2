// `npm run stored-set` runs this, to add a set that this release has written.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { openEtcdStore, openFileStore } from '@tailrace/controller';
import { nodePlatform } from '@tailrace/platform/node';
import { expect, onTestFinished, test } from 'vitest';
import { startEtcd } from '../../support/etcd.js';
import { eventually } from '../../support/eventually.js';
import { temporaryFolder } from '../../support/processes.js';
import { dumpKeys } from '../etcd-keys.fixture.js';
import { CURRENT_KINDS, kindsIn } from '../inventory.fixture.js';
import { packNewSet, pathsIn } from '../sets.fixture.js';
import { survey } from '../survey.fixture.js';
import { writeLogs, writeRepair, writeTruncation, writeUpdates } from './logs.js';
import { writeAccess, writeGroups, writeTransactions } from './state.js';

async function startHost(folder) {
  const execArgv = ['--require', join(import.meta.dirname, 'future-clock.js')];
  const child = fork(join(import.meta.dirname, 'host.js'), [folder], { execArgv });
  const exited = once(child, 'exit');
  const kill = async () => void (child.kill('SIGKILL') && (await exited));
  onTestFinished(kill);
  const [brokers] = await once(child, 'message');
  const call = async (...message) => {
    child.send(message);
    await once(child, 'message');
  };
  return { brokers, call, kill };
}

/** What etcd holds once the etcd store has been given the entries of a file store. */
async function asEtcdKeys(controllerFolder) {
  const folder = temporaryFolder();
  cpSync(controllerFolder, folder, { recursive: true });
  const files = await openFileStore({ folder, platform: nodePlatform });
  const entries = await (await files.tryLead()).load();
  await files.close();

  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  const store = await openEtcdStore({ endpoints: [etcd.url] });
  const operations = Array.from(entries, ([key, value]) => ({ key, value }));
  await (await store.tryLead()).write(operations, { essential: true });
  await store.close();
  return dumpKeys(etcd);
}

test('writes a new set', async () => {
  const set = pathsIn(temporaryFolder());
  const host = await startHost(set.cluster);
  const { brokers } = host;
  await using admin = new Admin({ brokers });
  const world = { set, host, brokers, admin };
  const steps = [
    writeUpdates,
    writeTruncation,
    writeRepair,
    writeLogs,
    writeTransactions,
    writeGroups,
    writeAccess,
  ];
  for (const write of steps) {
    await write(world);
    await eventually(async () => expect(await admin.describeCluster()).toMatchObject({ healthy: true }));
  }
  await eventually(() => expect(existsSync(join(set.broker(1), 'shard-0/scrub'))).toBe(true));
  writeFileSync(set.contents, JSON.stringify(await survey({ brokers })));

  // Broker 1 misses this deletion, so the metadata keeps a tombstone for it.
  await admin.createTopic({ name: 'deleted' });
  await host.call('stopBroker', 1);
  await admin.deleteTopic('deleted');
  await host.kill();
  writeFileSync(set.etcd, JSON.stringify(await asEtcdKeys(set.controller)));

  expect(await kindsIn(set)).toEqual(CURRENT_KINDS);
  console.log(`Wrote ${packNewSet(set.folder)}. Commit it.`);
});
