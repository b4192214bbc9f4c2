import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startDriver } from '../../harness/driver.js';
import type { Lab } from '../../harness/lab.js';
import { freePorts, LOOPBACK } from '../../harness/ports.js';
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

export interface Jvm {
  readonly jdk: Jdk;
  readonly collector: keyof typeof COLLECTOR_FLAGS;
  readonly brokerHeap: string;
}

function serverProperties(folder: string, port: number, controllerPort: number): string {
  return Object.entries({
    'process.roles': 'broker,controller',
    'node.id': 1,
    'controller.quorum.voters': `1@${LOOPBACK}:${controllerPort}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${LOOPBACK}:${port},CONTROLLER://${LOOPBACK}:${controllerPort}`,
    'log.dirs': join(folder, 'topics'),
    'metadata.log.dir': join(folder, 'metadata'),
    'auto.create.topics.enable': false,
    // The kernel grows socket buffers well past Kafka's fixed 100 KiB, as it does for Tailrace.
    'socket.receive.buffer.bytes': -1,
    'socket.send.buffer.bytes': -1,
    // A deleted topic's files would otherwise stay for a minute, and be removed during another run.
    'log.initial.task.delay.ms': 100,
    'log.segment.delete.delay.ms': 100,
  })
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');
}

export async function deployKafka(lab: Lab, jvm: Jvm): Promise<Deployment> {
  const { port, controllerPort } = await freePorts('port', 'controllerPort');
  const folder = join(lab.folder, 'kafka');
  const properties = join(lab.folder, 'kafka.properties');
  await writeFile(properties, serverProperties(folder, port, controllerPort));
  const java = (...args: string[]) => [
    join(jvm.jdk.home, 'bin/java'),
    ...COLLECTOR_FLAGS[jvm.collector],
    // A JVM that is killed leaves its counters and unpacked codecs behind.
    ...['-XX:-UsePerfData', `-Djava.io.tmpdir=${lab.folder}`],
    ...['-cp', CLASS_PATH, ...args],
  ];

  const driver = startDriver(lab, {
    name: "Kafka's client",
    command: java(...CLIENT_HEAP_FLAGS, 'Driver', `${LOOPBACK}:${port}`),
  });
  const clusterId = randomBytes(16).toString('base64url');
  await lab.run({
    name: "Kafka's storage tool",
    command: java('kafka.tools.StorageTool', 'format', `--cluster-id=${clusterId}`, `--config=${properties}`),
  });
  await driver.call('load', {});

  const launchedAtMs = performance.now();
  const { pid } = lab.start({
    name: "Kafka's broker",
    command: java(`-Xms${jvm.brokerHeap}`, `-Xmx${jvm.brokerHeap}`, 'kafka.Kafka', properties),
  });
  return { driver, brokerPid: pid, port, launchedAtMs, dataFolder: join(folder, 'topics') };
}
