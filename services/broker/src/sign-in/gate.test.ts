import { KafkaError } from '@tailrace/kafka-protocol';
import { encodeFrame, encodeProduceRequest, FrameType } from '@tailrace/protocol';
import { DataCalls } from '@tailrace/rpc';
import { describe, expect, test, vi } from 'vitest';
import { batchOf, ShardRig, TOPIC_ID } from '../shard/shard.fixture.js';
import { Shard } from '../shard/shard.js';
import { ann, bob, PASSWORD, SecuredRig, userWith } from './sign-in.fixture.js';

const SCRAM = 'SCRAM-SHA-256';
const ENCRYPTED = { name: undefined };
const REFUSED = { code: 'AUTHENTICATION_FAILED' };
const WRONG = 'The user or the password is wrong.';
const OFFSETS = { partitions: [{ topicId: TOPIC_ID, partition: 0, leaderEpoch: 1 }] };
const METADATA = ['Metadata', 1, { topics: [] }];

function produceFrame(valueBytes = 10) {
  const entries = [{ topicId: TOPIC_ID, partition: 0, leaderEpoch: 1, batch: batchOf(valueBytes) }];
  return encodeFrame(
    { type: FrameType.produce, flags: 0, requestId: 2 },
    encodeProduceRequest({ acks: 'all', entries }),
  );
}

async function endOffsetOf(rig) {
  return (await (await rig.native({ name: 'service' })).call('offsets', OFFSETS)).partitions[0].endOffset;
}

async function closedAmong(rig, clients) {
  await rig.simulation.runFor(500);
  return Object.keys(clients).filter((name) => clients[name].isClosed);
}

describe.each([SCRAM, 'SCRAM-SHA-512', 'PLAIN'])('%s', (mechanism) => {
  test('signs in by both protocols, and by both of Kafka’s handshakes', async () => {
    const rig = await SecuredRig.start();
    const ours = await rig.native(ENCRYPTED);
    await ours.signIn(mechanism);
    ours.socket.send(produceFrame(50_000));
    await ours.reply();
    expect(await endOffsetOf(rig)).toBe(1);
    await expect(ours.signIn(mechanism, 'bob')).rejects.toThrow('signed in already');
    for (const version of [0, 1]) {
      const theirs = await rig.kafka(ENCRYPTED);
      expect((await theirs.call('ApiVersions', 0)).apiKeys).toContainEqual({
        apiKey: 17,
        minVersion: 0,
        maxVersion: 1,
      });
      await theirs.signIn(mechanism, 'ann', PASSWORD, version);
      expect((await theirs.call(...METADATA)).clusterId).toBeDefined();
      expect((await theirs.call('SaslHandshake', 1, { mechanism })).errorCode).toBe(
        KafkaError.ILLEGAL_SASL_STATE,
      );
    }
    expect(rig.logged).toEqual([]);
  });

  test('refuses an unknown user as it does a wrong password, late, and logs only the name', async () => {
    const rig = await SecuredRig.start();
    const [ours, theirs] = [await rig.native({ name: 'ann' }), await rig.kafka(ENCRYPTED)];
    const startMs = rig.simulation.clock.monotonic();
    await expect(ours.signIn(mechanism, 'ann', 'hunter2')).rejects.toMatchObject({
      ...REFUSED,
      message: WRONG,
    });
    expect(rig.simulation.clock.monotonic() - startMs).toBeGreaterThanOrEqual(250);
    await expect(theirs.signIn(mechanism, 'eve\n\x1b[2J')).rejects.toMatchObject({
      errorCode: KafkaError.SASL_AUTHENTICATION_FAILED,
      message: WRONG,
    });
    expect(await closedAmong(rig, { ours, theirs })).toEqual(['ours', 'theirs']);
    expect(rig.logged.map((line) => line.replace(/ at \S+/, ''))).toEqual([
      `Did not sign in "ann" ${WRONG}`,
      `Did not sign in "eve\\n\\u001b[2J" ${WRONG}`,
    ]);
  });
});

test('an unknown user gets the same challenge each time, which takes the secret to predict', async () => {
  const rig = await SecuredRig.start();
  const saltingOf = async (name) =>
    (await (await rig.native()).step(SCRAM, `n,,n=${name},r=x`)).replace(/^[^,]+/, '');
  const first = await saltingOf('eve');
  expect([await saltingOf('eve'), first]).toEqual([first, expect.stringMatching(/^,s=\S+,i=4096$/)]);
  expect(await saltingOf('mallory')).not.toBe(first);
  await rig.apply({ version: 1000, access: { decoySecret: 'another' } });
  expect(await saltingOf('eve')).not.toBe(first);
});

test('PLAIN is not offered without TLS', async () => {
  const rig = await SecuredRig.start();
  await expect((await rig.native()).signIn('PLAIN')).rejects.toThrow('and not "PLAIN"');
  expect(await (await rig.kafka()).call('SaslHandshake', 1, { mechanism: 'PLAIN' })).toEqual({
    errorCode: KafkaError.UNSUPPORTED_SASL_MECHANISM,
    mechanisms: [SCRAM, 'SCRAM-SHA-512'],
  });
});

describe('a certificate', () => {
  test('signs in its user at a first request of any size, or after a long silence', async () => {
    const rig = await SecuredRig.start();
    const [ours, eager, idle] = [await rig.native(ann), await rig.kafka(ann), await rig.kafka(ann)];
    ours.socket.send(produceFrame(500_000));
    await ours.reply();
    const topicData = [{ name: 'orders', partitionData: [{ index: 0, records: batchOf(500_000) }] }];
    eager.socket.send([
      ...eager.encode('ApiVersions', 0, {}),
      ...eager.encode('Produce', 9, { acks: -1, timeoutMs: 9000, topicData }),
    ]);
    await eager.next();
    await eager.next();
    expect(await endOffsetOf(rig)).toBe(2);
    await idle.call('ApiVersions', 0);
    await rig.simulation.runFor(20_000);
    expect((await idle.call(...METADATA)).topics).toEqual([]);
  });

  test('for no user signs in nobody, and leaves SASL open', async () => {
    const rig = await SecuredRig.start();
    await expect((await rig.native({ name: 'eve' })).call('ping')).rejects.toThrow(
      'for "eve", and the cluster has no',
    );
    const client = await rig.native({ name: 'eve' });
    await client.signIn(SCRAM);
    expect(await client.call('ping')).toEqual({});
  });

  test('counts for nothing once SASL has begun', async () => {
    const rig = await SecuredRig.start();
    const [halfway, signedIn] = [await rig.native({ name: 'service' }), await rig.kafka(ann)];
    await halfway.step(SCRAM, 'n,,n=bob,r=x');
    await expect(halfway.call('ping')).rejects.toThrow('did not finish');
    await signedIn.signIn(SCRAM, 'bob');
    await rig.apply({ access: { removedUsers: ['bob'] } });
    expect(await closedAmong(rig, { signedIn })).toEqual(['signedIn']);
  });
});

describe('a stranger', () => {
  test('is refused any other request from its header alone', async () => {
    const rig = await SecuredRig.start();
    for (const type of Object.values(FrameType)) {
      const client = await rig.native(ENCRYPTED);
      client.socket.send([encodeFrame({ type, flags: 0, requestId: 1 }, [{ lengthBytes: 2 ** 25 }])[0]]);
      await rig.simulation.runFor(1000);
      await expect(client.reply()).rejects.toMatchObject(REFUSED);
      expect(client.isClosed).toBe(true);
    }
    await expect((await rig.kafka()).call(...METADATA)).rejects.toThrow('closed');
  });

  test('has a bound on its bytes and on its time', async () => {
    const rig = await SecuredRig.start();
    const [chatty, slow] = [await rig.kafka(), await rig.native()];
    const software = { clientSoftwareName: 'x'.repeat(4000), clientSoftwareVersion: '1' };
    for (let count = 0; count < 4; count++) await chatty.call('ApiVersions', 3, software);
    await expect(chatty.call('ApiVersions', 3, software)).rejects.toThrow('closed');
    await slow.step(SCRAM, 'n,,n=ann,r=x');
    expect(slow.isClosed).toBe(false);
    await rig.simulation.runFor(10_000);
    expect(slow.isClosed).toBe(true);
    expect(rig.logged).toEqual([
      expect.stringContaining('16384 in all'),
      expect.stringContaining('over 10 s'),
    ]);
  });

  test.each(['PLAIN', SCRAM])('gets nothing run that it sends behind a step of %s', async (mechanism) => {
    const rig = await SecuredRig.start();
    const client = await rig.native(ENCRYPTED);
    // Both have arrived by the time that the shard reads either.
    const message = Buffer.from(mechanism === 'PLAIN' ? `\0ann\0${PASSWORD}` : 'n,,n=ann,r=x');
    client.socket.send([
      Buffer.concat([...client.encode('authenticate', { mechanism, message }), ...produceFrame()]),
    ]);
    if (mechanism === SCRAM) await client.reply();
    await expect(client.reply()).rejects.toMatchObject(REFUSED);
    expect(await endOffsetOf(rig)).toBe(0);
  });

  test('cannot flood the log, or hold up a stop', async () => {
    const rig = await SecuredRig.start();
    for (let count = 0; count < 30; count++) {
      const client = await rig.native();
      client.socket.send(client.encode('ping'));
    }
    await rig.simulation.runFor(10_000);
    expect(rig.logged.slice(10)).toEqual(['20 more sign-ins failed in the last 10 s.']);
    await (await rig.native()).step(SCRAM, 'n,,n=ann,r=x');
    await rig.run(rig.shard.close());
    expect(rig.machine.openSockets).toBe(0);
  });
});

test('before its first metadata, a shard takes services and tells users to try again', async () => {
  const rig = await SecuredRig.start((each) => {
    vi.spyOn(each, 'apply').mockResolvedValueOnce(undefined);
    vi.spyOn(Shard.prototype, 'join').mockResolvedValueOnce(undefined);
  });
  expect(await (await rig.native({ name: 'service' })).call('ping')).toEqual({});
  await expect((await rig.native(ann)).call('ping')).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  for (const mechanism of [SCRAM, 'PLAIN']) {
    await expect((await rig.native(ENCRYPTED)).signIn(mechanism)).rejects.toMatchObject({
      code: 'UNAVAILABLE',
    });
    await expect((await rig.kafka(ENCRYPTED)).signIn(mechanism)).rejects.toThrow('closed');
  }
});

test('with authentication off, a client that signs in is told so', async () => {
  const rig = await SecuredRig.start((each) => {
    each.security = undefined;
  });
  for (const client of [await rig.native(), await rig.kafka()])
    await expect(client.signIn(SCRAM)).rejects.toThrow('authentication turned off');
});

test('a client id has a limit', async () => {
  const rig = await ShardRig.start();
  const { connection } = await rig.connect();
  const identify = (clientId) => rig.run(connection.call(DataCalls.identify, { clientId }));
  await identify('x'.repeat(255));
  await expect(identify('é'.repeat(128))).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
});

test('a new password closes the connections that used the old, and a removal closes all', async () => {
  const rig = await SecuredRig.start();
  const clients = {
    scram: await rig.kafka(),
    plain: await rig.native(ENCRYPTED),
    certificate: await rig.native(ann),
    other: await rig.native(),
  };
  await clients.scram.signIn('SCRAM-SHA-512');
  await clients.plain.signIn('PLAIN');
  await clients.certificate.call('ping');
  await clients.other.signIn(SCRAM, 'bob');
  await rig.apply({ snapshot: true, access: { users: [ann, bob] } });
  expect(await closedAmong(rig, clients)).toEqual([]);
  await rig.apply({ access: { users: [await userWith('ann', 'new')] } });
  expect(await closedAmong(rig, clients)).toEqual(['scram', 'plain']);
  await expect((await rig.native(ENCRYPTED)).signIn('PLAIN')).rejects.toThrow(WRONG);
  await rig.apply({ access: { removedUsers: ['ann'], users: [{ ...ann, id: 'successor' }] } });
  expect(await closedAmong(rig, clients)).toEqual(['scram', 'plain', 'certificate']);
});

test('a password that changes halfway through a sign-in does not get in', async () => {
  const rig = await SecuredRig.start();
  const client = await rig.native();
  const { step } = client;
  client.step = async (mechanism, text) => {
    if (text.startsWith('c=')) await rig.apply({ access: { users: [await userWith('ann', 'new')] } });
    return step(mechanism, text);
  };
  await expect(client.signIn(SCRAM)).rejects.toThrow(WRONG);
});
