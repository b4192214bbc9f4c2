import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startTailrace, type Tailrace } from '../harness/tailrace.js';
import { CLIENTS, FRANZ_GO } from './clients.js';
import { Driver } from './driver.js';
import type { Login } from './logins.js';
import { eventually } from './native.js';
import { record } from './samples.js';

/** SCRAM and PLAIN each give `,` and `=` a meaning, and neither normalizes the rest. */
const PASSWORD = 'pä55,=word';

const JAVA_ERRORS = {
  password: /SaslAuthenticationException|is wrong/,
  write: /Not authorized to access topics/,
  group: /GroupAuthorizationException/,
  read: /TopicAuthorizationException/,
};
const LIBRDKAFKA_ERRORS = {
  password: /SASL authentication error.*is wrong/,
  write: /Topic authorization failed/,
  group: /Group authorization failed|lacks the right/,
  read: /Topic authorization failed/,
};
/** What each client tells its application. */
const ERRORS = {
  'java-classic': JAVA_ERRORS,
  'java-consumer': JAVA_ERRORS,
  kcat: LIBRDKAFKA_ERRORS,
  'confluent-kafka': LIBRDKAFKA_ERRORS,
  'franz-go': {
    password: /SASL_AUTHENTICATION_FAILED/,
    write: /TOPIC_AUTHORIZATION_FAILED/,
    group: /GROUP_AUTHORIZATION_FAILED/,
    read: /TOPIC_AUTHORIZATION_FAILED/,
  },
  kafkajs: {
    password: /KafkaJSSASLAuthenticationError/,
    write: /Topic authorization failed/,
    // It only logs each broker's reason.
    group: /KafkaJSGroupCoordinatorNotFound/,
    read: /Topic authorization failed/,
  },
  platformatic: {
    password: /SASL authentication failed/i,
    write: /Topic authorization failed/,
    group: /Group authorization failed/,
    read: /Topic authorization failed/,
  },
};

let cluster: Tailrace;

beforeAll(async () => {
  cluster = await startTailrace({ isSecured: true });
  return cluster.close;
});

describe.concurrent.each(CLIENTS)('$name', (client) => {
  const user = client.name;
  const errors = ERRORS[user];
  let driver: Driver;

  const overTls = (): Login => ({ address: cluster.address, caFile: cluster.security.client.tls.caFile });
  const by = (mechanism: string, password = PASSWORD) => ({ sasl: { mechanism, username: user, password } });
  const signIn = (login: Login) => driver.configure(client.settingsFor(login));
  const aclOf = (resourceType: string, resource: string, operation: string) => ({
    user,
    resourceType,
    resource,
    operation,
  });

  /** A topic and a group of one name, with only these rights on them. */
  async function prepare(suffix: string, onTopic: string[], onGroup: string[]) {
    const name = `${user}-${suffix}`;
    await cluster.admin.createTopic({ name, partitions: 1 });
    await cluster.admin.createAcls([
      ...onTopic.map((operation) => aclOf('topic', name, operation)),
      ...onGroup.map((operation) => aclOf('group', name, operation)),
    ]);
    return name;
  }

  /** Clients differ in whether the call fails or each record does. */
  const send = (topic: string) =>
    driver.produce(topic, [record('key', topic)]).then(
      ([error]) => error,
      (error) => error.message,
    );

  async function sendAndRead(name: string) {
    expect(await send(name)).toBeNull();
    const member = await driver.join(name, name);
    await eventually(() => expect(member.records).toMatchObject([record('key', name)]));
    expect(member.errors).toEqual([]);
    return member;
  }

  beforeAll(async () => {
    await cluster.admin.createUser({ name: user, password: PASSWORD });
    driver = await Driver.open(client, cluster.address);
  });
  afterAll(() => driver?.close());

  test.sequential('produces and consumes in a group, however it signs in', async (context) => {
    driver.showLogIfFails(context);
    const logins: Record<string, Login> = {
      sha256: { ...overTls(), ...by('SCRAM-SHA-256') },
      sha512: { ...overTls(), ...by('SCRAM-SHA-512') },
      plain: { ...overTls(), ...by('PLAIN') },
      certificate: { ...overTls(), certificate: await cluster.security.issue(user) },
      plaintext: { address: cluster.brokers[0].plaintextAddress, ...by('SCRAM-SHA-512') },
    };
    const leaving = [];
    for (const [way, login] of Object.entries(logins)) {
      await signIn(login);
      const name = await prepare(way, ['read', 'write'], ['read']);
      const member = await sendAndRead(name);
      leaving.push(
        member.leave().then(async () => {
          const { partitions } = await cluster.admin.describeGroup(name);
          expect(partitions, way).toMatchObject([{ committedOffset: 1 }]);
        }),
      );
    }
    await Promise.all(leaving);
  });

  test.sequential('is told of the right that it lacks', async (context) => {
    driver.showLogIfFails(context);
    await signIn({ ...overTls(), ...by('SCRAM-SHA-256') });
    const name = await prepare('lacking', ['read'], []);
    expect(await send(name)).toMatch(errors.write);
    const reported = await driver.join(name, name).then(
      (member) => member.errors,
      (error) => [error.message],
    );
    await eventually(() => expect(reported.join()).toMatch(errors.group));
  });

  test.sequential('stops consuming when its right is removed', async (context) => {
    driver.showLogIfFails(context);
    await signIn({ ...overTls(), ...by('SCRAM-SHA-256') });
    const name = await prepare('revoked', ['read', 'write'], ['read']);
    const member = await sendAndRead(name);
    await cluster.admin.deleteAcls([aclOf('topic', name, 'read')]);
    expect(await send(name)).toBeNull();
    await eventually(() => expect(member.errors.join()).toMatch(errors.read));
    expect(member.records).toHaveLength(1);
  });

  test.sequential('is told that its password is wrong', async (context) => {
    driver.showLogIfFails(context);
    const name = await prepare('wrong', ['write'], []);
    await signIn({ ...overTls(), ...by('SCRAM-SHA-512', 'wrong') });
    // That one's sends go on signing in for ever, in silence.
    const error = client === FRANZ_GO ? await driver.listTopics().catch(String) : await send(name);
    expect(error).toMatch(errors.password);
  });
});
