import { Producer } from '@tailrace/producer';
import { beforeAll, expect, test } from 'vitest';
import { javaSettings } from '../clients/logins.js';
import { startTailrace, type Tailrace } from '../harness/tailrace.js';
import { openToolbox, type Toolbox } from './toolbox.js';

let cluster: Tailrace;
let tools: Toolbox;
let asAdmin: string;

/** The options with which a tool signs in. */
async function as(username: string, password: string) {
  const { address, security } = cluster;
  const sasl = { mechanism: 'SCRAM-SHA-512', username, password };
  const settings = Object.entries(javaSettings({ address, caFile: security.client.tls.caFile, sasl }));
  const path = await tools.file(`${username}.properties`, settings.map((pair) => pair.join('=')).join('\n'));
  return `--bootstrap-server ${address} --command-config ${path}`;
}

const acls = (options: string) => tools.run(`kafka-acls.sh ${asAdmin} ${options}`);
const configs = (options: string) => tools.run(`kafka-configs.sh ${asAdmin} ${options}`);

async function failureOf(commandLine: string) {
  const { code, stdout, stderr } = await tools.attempt(commandLine);
  expect(code, commandLine).toBe(1);
  return stdout + stderr;
}

async function addUser(name: string, topic: string) {
  await cluster.admin.createTopic({ name: topic, partitions: 1 });
  await configs(`--alter --user ${name} --add-config SCRAM-SHA-512=[iterations=8192,password=open]`);
  await acls(`--add --allow-principal User:${name} --producer --consumer --topic ${topic} --group ${topic}`);
}

beforeAll(async () => {
  [cluster, tools] = await Promise.all([startTailrace({ isSecured: true }), openToolbox()]);
  const { user, password } = cluster.security.client.auth;
  asAdmin = await as(user, password);
  return () => Promise.all([cluster.close(), tools.close()]);
});

test('a user that kafka-configs and kafka-acls make works with our client, until they undo it', async () => {
  async function send() {
    const auth = { user: 'ann', password: 'open', mechanism: 'SCRAM-SHA-512' };
    await using producer = new Producer({ brokers: cluster.address, ...cluster.security.client, auth });
    return await producer.send({ topic: 'orders', value: 'paid' });
  }

  await addUser('ann', 'orders');
  expect(await configs('--describe --user ann')).toEqual([
    "SCRAM credential configs for user-principal 'ann' are SCRAM-SHA-512=iterations=8192",
  ]);
  expect((await acls('--list --topic orders')).sort()).toEqual([
    ...['CREATE', 'DESCRIBE', 'READ', 'WRITE'].map(
      (operation) => `(principal=User:ann, host=*, operation=${operation}, permissionType=ALLOW)`,
    ),
    'Current ACLs for resource `ResourcePattern(resourceType=TOPIC, name=orders, patternType=LITERAL)`:',
  ]);
  expect(await send()).toMatchObject({ offset: 0 });

  const denial = '--deny-principal User:* --operation Write --topic ord --resource-pattern-type prefixed';
  await acls(`--add ${denial}`);
  await expect(send()).rejects.toMatchObject({ code: 'NOT_AUTHORIZED' });
  await acls(`--remove --force ${denial}`);
  expect(await send()).toMatchObject({ offset: 1 });

  await configs('--alter --user ann --delete-config SCRAM-SHA-512');
  await expect(send()).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' });
});

test('the tools need rights on the cluster, and name what is not served', async () => {
  await addUser('bob', 'invoices');
  const asBob = await as('bob', 'open');
  for (const command of ['acls.sh --list', 'configs.sh --describe --entity-type users'])
    expect(await failureOf(`kafka-${command} ${asBob}`)).toContain('ClusterAuthorizationException');
  await acls('--add --allow-principal User:bob --operation Describe --cluster');
  expect(await tools.run(`kafka-acls.sh ${asBob} --list --cluster`)).toContain(
    '(principal=User:bob, host=*, operation=DESCRIBE, permissionType=ALLOW)',
  );

  for (const [command, reason] of [
    ['acls.sh --add --allow-principal User:bob --allow-host 10.0.0.1 --topic a', 'every host'],
    ['acls.sh --add --allow-principal User:bob --delegation-token a', 'topics, groups'],
    ['configs.sh --alter --user bob --add-config request_percentage=50', 'no quota "request_percentage"'],
    ['configs.sh --alter --ip 127.0.0.1 --add-config connection_creation_rate=5', 'not for "ip"'],
  ])
    expect(await failureOf(`kafka-${command} ${asAdmin}`)).toContain(reason);
});

test('kafka-configs sets, shows and removes quotas', async () => {
  const subject = '--user-defaults --client app';
  await configs(`--alter ${subject} --add-config producer_byte_rate=1000,consumer_byte_rate=2000`);
  await configs(`--alter ${subject} --delete-config consumer_byte_rate`);
  expect(await configs(`--describe ${subject}`)).toEqual([
    "Quota configs for the default user-principal, client-id 'app' are producer_byte_rate=1000.0",
  ]);
  await configs(`--alter ${subject} --delete-config producer_byte_rate`);
  expect(await cluster.admin.listQuotas()).toEqual([]);
});

test('a quota slows the Java producer and consumer, which see no error and know why', async () => {
  await addUser('cat', 'clicks');
  const rate = 500_000;
  await configs(`--alter --user cat --add-config producer_byte_rate=${rate},consumer_byte_rate=${rate}`);
  const options = `${await as('cat', 'open')} --topic clicks --num-records 2000 --print-metrics`;
  const metric = (lines: string[], name: string) =>
    Number(
      lines
        .find((line) => line.includes(`:${name}:`))
        ?.split(' ')
        .at(-1),
    );

  const onlyThrottled = { stderr: expect.stringMatching(/^(WARN .* is throttled for .*\n)*$/) };

  const produced = await tools.run(
    `kafka-producer-perf-test.sh ${options} --record-size 1000 --throughput -1`,
    onlyThrottled,
  );
  expect(metric(produced, 'record-send-total')).toBe(2000);
  expect(metric(produced, 'record-error-total')).toBe(0);
  expect(metric(produced, 'produce-throttle-time-max')).toBeGreaterThan(0);

  const consumed = await tools.run(`kafka-consumer-perf-test.sh ${options} --group clicks`, onlyThrottled);
  expect(metric(consumed, 'records-consumed-total')).toBe(2000);
  expect(metric(consumed, 'fetch-throttle-time-max')).toBeGreaterThan(0);
});
