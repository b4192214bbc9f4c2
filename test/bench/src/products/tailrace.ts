import { join } from 'node:path';
import { type Driver, startDriver } from '../harness/driver.js';
import type { Lab, Program } from '../harness/lab.js';
import { addressOf, freePorts } from '../harness/ports.js';
import { Server } from '../harness/server.js';
import { CLI, DRIVERS } from '../paths.js';
import { startEtcd } from './etcd.js';
import { type Jvm, startJavaClient } from './kafka/deploy.js';
import type { Deployment } from './product.js';

/** With a profile folder, each thread of the process leaves a CPU profile there when it ends. */
function node(role: string, profileFolder: string | undefined, args: readonly string[]): Program {
  return {
    name: `Tailrace's ${role}`,
    command: [
      process.execPath,
      ...(profileFolder ? ['--cpu-prof', `--cpu-prof-dir=${join(profileFolder, role)}`] : []),
      ...args,
    ],
    stopSignal: profileFolder ? 'SIGTERM' : 'SIGKILL',
  };
}

function startClient(
  lab: Lab,
  profileFolder: string | undefined,
  ports: number[],
  options: object = {},
): Driver {
  const args = [
    join(DRIVERS, 'tailrace-driver.js'),
    JSON.stringify({ brokers: ports.map(addressOf), ...options }),
  ];
  return startDriver(lab, node('client', profileFolder, args));
}

/** How the brokers depart from their defaults. */
export interface TailraceVariant {
  readonly nodeFlags?: readonly string[];
  /** These two are for `tailrace dev` and its client. */
  readonly devFlags?: readonly string[];
  readonly clientOptions?: object;
  /** These two are for a cluster, since `tailrace dev` takes neither. */
  readonly shards?: number;
  readonly brokerFlags?: readonly string[];
}

/** With a JVM, the client is Kafka's. */
export async function deployTailrace(
  lab: Lab,
  profileFolder: string | undefined,
  jvm?: Jvm,
  { nodeFlags = [], devFlags = [], clientOptions }: TailraceVariant = {},
): Promise<Deployment> {
  const [port, adminPort] = (await freePorts(2)) as [number, number];
  const dataFolder = join(lab.folder, jvm ? 'tailrace-for-java' : 'tailrace');
  const driver = jvm
    ? startJavaClient(lab, jvm, [port], clientOptions)
    : startClient(lab, profileFolder, [port], clientOptions);
  await driver.call('load', {});
  const launchedAtMs = performance.now();
  const args = [CLI, 'dev', `--port=${port}`, `--admin-port=${adminPort}`, `--data=${dataFolder}`];
  const server = new Server(lab, node('server', profileFolder, [...nodeFlags, ...args, ...devFlags]), port);
  return { driver, brokers: [server], coordinators: [], launchedAtMs, dataFolder };
}

/** etcd, a controller and brokers, each in a process of its own. */
export async function deployTailraceCluster(
  lab: Lab,
  profileFolder: string | undefined,
  size: number,
  { nodeFlags = [], shards = 1, brokerFlags = [] }: TailraceVariant,
): Promise<Deployment> {
  const free = await freePorts(3 + size, shards);
  const [etcdPort, peerPort, adminPort, ...ports] = free as [number, number, number, ...number[]];
  const dataFolder = join(lab.folder, 'tailrace');
  const driver = startClient(lab, profileFolder, ports);
  await driver.call('load', {});
  const service = (role: string, port: number, args: string[]) =>
    new Server(lab, node(role, profileFolder, [...nodeFlags, CLI, ...args, `--port=${port}`]), port);

  const launchedAtMs = performance.now();
  const { etcd, url } = startEtcd(lab, etcdPort, peerPort);
  await etcd.listening();
  const controller = service('controller', adminPort, ['controller', `--etcd=${url}`]);
  await controller.listening();
  const brokers = ports.map((port, index) =>
    service(`broker-${index + 1}`, port, [
      'broker',
      `--id=${index + 1}`,
      `--controllers=${addressOf(adminPort)}`,
      `--data=${join(dataFolder, `${index + 1}`)}`,
      `--shards=${shards}`,
      ...brokerFlags,
    ]),
  );
  return { driver, brokers, coordinators: [etcd, controller], launchedAtMs, dataFolder };
}
