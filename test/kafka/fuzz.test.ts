// The broker is in this process, so an exception that escapes in it fails the run.
import { APIS, apiByKey, encodeRequest, SIZE_PREFIX_BYTES } from '@tailrace/kafka-protocol';
import { GROUPS_TOPIC } from '@tailrace/rpc';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { batchOf, errorOf, offsetsIn, type Rig, startRig } from './data.fixture.js';
import { WireProducer } from './transactions.fixture.js';
import { wildRequests } from './wild-requests.fixture.js';

const seed = 1;
const REQUESTS_PER_API = 100;
/** These can be held for as long as they ask, so their connections are closed behind them. */
const HELD = new Set(['Fetch', 'JoinGroup', 'SyncGroup']);

let rig: Rig;
let served = [];
let bystander = '';
let topics = [];
let groupsTopic = {};
let producer: WireProducer;
let producedCount = 0;

beforeAll(async () => {
  rig = await startRig({ autoCreateTopics: false });
  bystander = await rig.topic();
  const names = [
    await rig.topic({ partitions: 2 }),
    await rig.topic({ config: { 'cleanup.policy': 'compact' } }),
  ];
  topics = await Promise.all(names.map((name) => rig.client.describe(name)));
  await rig.client.call('FindCoordinator', { key: 'a' }, 0);
  groupsTopic = await rig.client.describe(GROUPS_TOPIC);
  producer = await new WireProducer(rig.client, names[0]).start();
  const { apiKeys } = await rig.client.call('ApiVersions', {}, 0);
  served = apiKeys.map(({ apiKey, minVersion, maxVersion }) => {
    const { name } = apiByKey(apiKey);
    return { name, min: Math.max(minVersion, APIS[name].minVersion), max: maxVersion };
  });
  // Last, so that the others have topics to work on.
  served.sort((a, b) => Number(a.name === 'DeleteTopics') - Number(b.name === 'DeleteTopics'));
});
afterAll(() => rig.close());

function requestsFor({ name, min, max }, numRuns) {
  const requests = fc
    .integer({ min, max })
    .chain((version) =>
      fc.tuple(
        fc.constant(version),
        wildRequests(name, version, [...topics, groupsTopic], producer.identity),
      ),
    );
  return fc.sample(requests, { seed, numRuns });
}

async function expectOthersServed() {
  expect((await rig.client.produce(bystander, batchOf(['a']))).baseOffset).toBe(producedCount);
  expect((await rig.client.fetch(bystander, [producedCount])).map(offsetsIn)).toEqual([[producedCount++]]);
  expect(await rig.client.describe(GROUPS_TOPIC)).toEqual(groupsTopic);
  expect(errorOf(await rig.client.call('ListGroups', {}))).toBe('NONE');
}

/** Gives the broker every byte, and waits until it has closed the connection. */
async function sendAndLeave(bytes) {
  const { socket, closed } = await rig.connect();
  socket.removeAllListeners('data').resume().end(bytes);
  await closed;
}

const encode = (name, [apiVersion, request]) =>
  Buffer.concat(encodeRequest(name, { apiVersion, correlationId: 1 }, request));

test('every advertised API and version answers wild values, and others are still served', async () => {
  const client = await rig.connect();
  for (const api of served) {
    // The last API's requests may have ended its epoch.
    await producer.start();
    for (const [version, request] of requestsFor(api, REQUESTS_PER_API)) {
      if (HELD.has(api.name) || request.acks === 0) await sendAndLeave(encode(api.name, [version, request]));
      else await client.call(api.name, request, version);
    }
    await expectOthersServed();
  }
}, 120_000);

test('garbled requests harm only their own connections', async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  for (const api of served) {
    const garblings = fc.sample(edits, { seed, numRuns: 15 });
    for (const [index, request] of requestsFor(api, garblings.length).entries()) {
      const bytes = encode(api.name, request);
      for (const [at, byte] of garblings[index])
        bytes[SIZE_PREFIX_BYTES + (at % (bytes.length - SIZE_PREFIX_BYTES))] = byte;
      await sendAndLeave(bytes);
    }
  }
  for (const noise of fc.sample(fc.uint8Array({ minLength: 1, maxLength: 300, size: 'max' }), {
    seed,
    numRuns: 30,
  }))
    await sendAndLeave(noise);
  await expectOthersServed();
}, 120_000);
