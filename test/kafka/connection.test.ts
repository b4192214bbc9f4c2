import { APIS, decodeResponse, encodeRequest } from '@tailrace/kafka-protocol';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import {
  batchOf,
  errorOf,
  fetchRequest,
  offsetsIn,
  produceRequest,
  type Rig,
  startRig,
} from './data.fixture.js';

const SOFTWARE = { clientSoftwareName: 'test', clientSoftwareVersion: '1.0' };
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const sized = (body) => Buffer.concat([hex(body.length.toString(16).padStart(8, '0')), body]);

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});
afterAll(() => rig.close());

test.each([0, 3, 4])(
  'ApiVersions v%i lists the old versions by which librdkafka turns features on',
  async (version) => {
    const { apiKeys } = await rig.client.call('ApiVersions', SOFTWARE, version);
    const has = (name, wanted) =>
      apiKeys.some(
        ({ apiKey, minVersion, maxVersion }) =>
          apiKey === APIS[name].key && minVersion <= wanted && wanted <= maxVersion,
      );
    const needed = [
      ['Produce', 0],
      ['Produce', 7],
      ['Fetch', 4],
      ['Fetch', 10],
      ['FindCoordinator', 0],
      ['InitProducerId', 0],
    ];
    expect(needed.filter(([name, wanted]) => !has(name, wanted))).toEqual([]);
  },
);

test('an ApiVersions that is too new is answered in version 0 with our range, and the client can ask again', async () => {
  const client = await rig.connect();
  client.socket.write(sized(hex('0012 0063 00000007 ffff 00 ffffff')));
  expect(await client.nextMessage()).toEqual(hex('00000007 0023 00000001 0012 0000 0004'));
  expect(errorOf(await client.call('ApiVersions', SOFTWARE, 4))).toBe('NONE');
});

test('a flexible header has a two-byte client id length and unknown tags, and the reply to ApiVersions has none', async () => {
  const client = await rig.connect();
  client.socket.write(sized(hex('0012 0003 00000009 0002 6869 01 63 02 abcd 0261 0231 01 63 01 ff')));
  const reply = await client.nextMessage();
  expect(reply.subarray(0, 6)).toEqual(hex('00000009 0000'));
  expect(reply[6] - 1).toBe(decodeResponse('ApiVersions', 3, reply).response.apiKeys.length);
});

test('a request that arrives a byte at a time is served', async () => {
  const client = await rig.connect();
  const reply = client.nextMessage();
  for (const byte of Buffer.concat(encodeRequest('ApiVersions', { apiVersion: 0, correlationId: 5 }, {}))) {
    client.socket.write(Buffer.of(byte));
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  expect((await reply).readInt32BE()).toBe(5);
});

test.each([
  ['HTTP', Buffer.from('GET / HTTP/1.1\r\n\r\n'), /HTTP/],
  ['TLS', hex('16 0301 0200 01 0001fc 0303'), /TLS/],
  ['a negative size', hex('ffffffff 00000000'), /size of -1 bytes/],
  ['a size over the limit', hex('06400001 00000003'), /104857601 bytes.* to 104857600/],
  ['an unknown API', sized(hex('03e7 0000 00000001 ffff')), /API 999/],
  ['Produce v2', sized(hex('0000 0002 00000001 ffff')), /version 2 of Kafka's Produce/],
  ['a cut Fetch', sized(hex('0001 0004 00000001 ffff 0000')), /Fetch v4 request ends early/],
  ['a cut Produce', sized(hex('0000 0003 00000001 ffff ffff')), /Produce v3 request ends early/],
])('%s closes its own connection only, with one line in the log', async (_, bytes, reason) => {
  rig.logged.length = 0;
  const client = await rig.connect();
  client.socket.write(bytes);
  await client.closed;
  expect(errorOf(await rig.client.call('ApiVersions', {}, 0))).toBe('NONE');
  await vi.waitFor(() => expect(rig.logged).toEqual([expect.stringMatching(reason)]));
});

test('overlapping requests take effect and are answered in order, refused ones too', async () => {
  const { client } = rig;
  const topic = await rig.topic();
  const replies = await Promise.all([
    client.produce(topic, batchOf(['a'])),
    client.produce('missing', batchOf(['b'])),
    client.produce(topic, batchOf(['c']), { acks: 1 }),
    client.offsetAt(topic, -1),
    client.produce(topic, batchOf(['d'])),
    client.fetch(topic, [0]),
  ]);
  expect(replies.slice(0, 5).map(({ baseOffset, offset }) => baseOffset ?? offset)).toEqual([0, -1, 1, 2, 2]);
  expect(offsetsIn(replies[5][0])).toEqual([0, 1, 2]);
});

test('acks=0 gets no reply, and all is stored though the producer leaves at once', async () => {
  const topic = await rig.topic();
  const client = await rig.connect();
  client.send('Produce', produceRequest(topic, batchOf(['a']), { acks: 0 }), 9);
  expect((await client.produce(topic, batchOf(['b']))).baseOffset).toBe(1);
  for (let count = 0; count < 1000; count++)
    client.send('Produce', produceRequest(topic, batchOf(['c']), { acks: 0 }), 9);
  client.socket.end();
  await vi.waitFor(async () => expect((await rig.client.offsetAt(topic, -1)).offset).toBe(1002), 20_000);
});

test('a refusal under acks=0 closes the connection', async () => {
  const client = await rig.connect();
  client.send('Produce', produceRequest('missing', batchOf(['a']), { acks: 0 }), 9);
  await client.closed;
  await vi.waitFor(() => expect(rig.logged.at(-1)).toMatch(/acks=0.*no such topic/));
});

test('a broker that stops answers the fetch that it holds', async () => {
  const own = await startRig();
  const topic = await own.topic();
  const held = own.client.call('Fetch', fetchRequest(topic, [0], { maxWaitMs: 600_000 }), 12);
  await (await own.connect()).describe(topic);
  await own.close();
  expect((await held).responses[0].partitions[0].records).toHaveLength(0);
  await own.client.closed;
});
