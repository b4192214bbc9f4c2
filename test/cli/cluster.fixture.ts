import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { Producer } from '@tailrace/producer';
import { expect, onTestFinished } from 'vitest';
import { startEtcd } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { startBroker, startController, tailrace } from '../support/processes.js';

/** Runs a command, and gives its output as text. */
export async function run(args, env) {
  const { code, stdout, stderr } = await tailrace(args, { env });
  return { code, stdout: `${stdout}`, stderr };
}

/** Runs a command that must succeed, and gives its JSON. */
export async function runJson(args, env) {
  const { code, stdout, stderr } = await run([...args, '--json'], env);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

export async function send(brokers, topic, values) {
  await using producer = new Producer({ brokers });
  await producer.sendMany(
    topic,
    values.map((value) => ({ key: value, value })),
  );
}

/** Every value of a topic, sorted. */
export async function read(brokers, topic) {
  await using consumer = new Consumer({ brokers, topics: [topic] });
  const values = [];
  for await (const batch of consumer.batches({ untilEnd: true })) {
    for (const { value } of batch) values.push(`${value}`);
  }
  return values.sort();
}

/** `a000`, `a001` and so on. */
export const valuesOf = (prefix, count = 30) =>
  Array.from({ length: count }, (_, index) => prefix + `${index}`.padStart(3, '0'));

/** etcd, controllers and three brokers, each a process. The first controller is the active one. */
export async function startProcesses({ controllerCount = 1 } = {}) {
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  const controllers = [];
  while (controllers.length < controllerCount) {
    controllers.push(await startController({ etcd: etcd.url, defaultReplicas: 3 }));
  }
  const adminAddresses = controllers.map(({ address }) => address).join();
  const launch = (id, options = {}) => startBroker({ id, controllers: adminAddresses, ...options });
  const brokers = await Promise.all([1, 2, 3].map((id) => launch(id)));
  const addresses = brokers.map(({ address }) => address);
  const admin = new Admin({ brokers: addresses, admin: adminAddresses });
  onTestFinished(() => admin.close());

  return {
    etcd,
    controllers,
    brokers,
    addresses,
    admin,
    env: { TAILRACE_BROKERS: addresses.join(), TAILRACE_ADMIN: adminAddresses },
    launch,
    /** Starts a broker that has ended, on its port and data. */
    async relaunch(id) {
      const { port, data } = brokers[id - 1];
      brokers[id - 1] = await launch(id, { port, data });
    },
    reaches: (state) => eventually(async () => expect(await admin.describeCluster()).toMatchObject(state)),
  };
}
