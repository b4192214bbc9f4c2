import { randomBytes } from 'node:crypto';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '../../drivers/commands.js';
import { type Driver, startDriver } from '../../harness/driver.js';
import type { Lab } from '../../harness/lab.js';
import { addressOf, freePorts } from '../../harness/ports.js';
import { Server } from '../../harness/server.js';
import type { Deployment } from '../product.js';
import { CLASS_PATH, type Jdk } from './install.js';

const COLLECTOR_FLAGS = {
  // As Kafka's own start script sets it.
  G1: [
    '-XX:+UseG1GC',
    '-XX:MaxGCPauseMillis=20',
    '-XX:InitiatingHeapOccupancyPercent=35',
    '-XX:+ExplicitGCInvokesConcurrent',
  ],
  Parallel: ['-XX:+UseParallelGC'],
};

/** Room for the largest producer buffer that the sweep tries, paged in before anything is timed. */
const CLIENT_HEAP_FLAGS = ['-Xms3g', '-Xmx3g', '-XX:+AlwaysPreTouch'];

/** Several larger heaps would crowd out the page cache, which Kafka relies on. */
const LARGEST_CLUSTER_HEAP_GIB = 2;

export interface Jvm {
  readonly jdk: Jdk;
  readonly collector: keyof typeof COLLECTOR_FLAGS;
  readonly brokerHeap: string;
}

interface KraftNode {
  readonly id: number;
  readonly port: number;
  readonly controllerPort: number;
  readonly propertiesPath: string;
}

function serverProperties(
  folder: string,
  node: KraftNode,
  all: readonly KraftNode[],
  more: Settings,
): string {
  return Object.entries({
    'process.roles': 'broker,controller',
    'node.id': node.id,
    'controller.quorum.voters': all
      .map(({ id, controllerPort }) => `${id}@${addressOf(controllerPort)}`)
      .join(),
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${addressOf(node.port)},CONTROLLER://${addressOf(node.controllerPort)}`,
    'log.dirs': join(folder, 'topics', `${node.id}`),
    'metadata.log.dir': join(folder, 'metadata', `${node.id}`),
    'auto.create.topics.enable': false,
    // The kernel grows socket buffers well past Kafka's fixed 100 KiB, as it does for Tailrace.
    'socket.receive.buffer.bytes': -1,
    'socket.send.buffer.bytes': -1,
    // A deleted topic's files would otherwise stay for a minute, and be removed during another run.
    'log.initial.task.delay.ms': 100,
    'log.segment.delete.delay.ms': 100,
    ...more,
  })
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');
}

function javaCommand(lab: Lab, jvm: Jvm, args: readonly string[]): string[] {
  return [
    join(jvm.jdk.home, 'bin/java'),
    ...COLLECTOR_FLAGS[jvm.collector],
    // A JVM that is killed leaves its counters and unpacked codecs behind.
    ...['-XX:-UsePerfData', `-Djava.io.tmpdir=${lab.folder}`],
    ...['-cp', CLASS_PATH, ...args],
  ];
}

export function startJavaClient(lab: Lab, jvm: Jvm, ports: readonly number[], settings: object = {}): Driver {
  const connection = JSON.stringify({ 'bootstrap.servers': ports.map(addressOf).join(), ...settings });
  const command = javaCommand(lab, jvm, [...CLIENT_HEAP_FLAGS, 'Driver', connection]);
  return startDriver(lab, { name: "Kafka's client", command });
}

/** Every node is both a broker and a controller. */
export async function deployKafka(
  lab: Lab,
  jvm: Jvm,
  size = 1,
  settings: Settings = {},
  startClient = (ports: readonly number[]) => startJavaClient(lab, jvm, ports),
): Promise<Deployment> {
  const folder = await mkdtemp(join(lab.folder, 'kafka-'));
  const ports = await freePorts(2 * size);
  const nodes = ports.slice(0, size).map<KraftNode>((port, index) => ({
    id: index + 1,
    port,
    controllerPort: ports[size + index] as number,
    propertiesPath: join(folder, `${index + 1}.properties`),
  }));
  const java = (...args: string[]) => javaCommand(lab, jvm, args);
  const driver = startClient(nodes.map(({ port }) => port));
  const clusterId = randomBytes(16).toString('base64url');
  const format = async (node: KraftNode) => {
    await writeFile(node.propertiesPath, serverProperties(folder, node, nodes, settings));
    const flags = [`--cluster-id=${clusterId}`, `--config=${node.propertiesPath}`];
    await lab.run({
      name: "Kafka's storage tool",
      command: java('kafka.tools.StorageTool', 'format', ...flags),
    });
  };
  await Promise.all(nodes.map(format));
  await driver.call('load', {});

  const heap =
    size === 1
      ? jvm.brokerHeap
      : `${Math.min(Number.parseInt(jvm.brokerHeap, 10), LARGEST_CLUSTER_HEAP_GIB)}g`;
  const launchedAtMs = performance.now();
  const brokers = nodes.map(({ id, port, propertiesPath }) => {
    const command = java(`-Xms${heap}`, `-Xmx${heap}`, 'kafka.Kafka', propertiesPath);
    return new Server(lab, { name: `Kafka's node ${id}`, command }, port);
  });
  return { driver, brokers, coordinators: [], launchedAtMs, dataFolder: join(folder, 'topics') };
}
