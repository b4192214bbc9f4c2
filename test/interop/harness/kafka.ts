import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePorts } from '../../support/ports.js';
import { javaCommand } from './java.js';
import { inOwnLab, printed } from './lab.js';

/** Kafka's internal topics, cut down to what one small node can make quickly. */
const SINGLE_NODE = {
  'offsets.topic.replication.factor': 1,
  'offsets.topic.num.partitions': 1,
  'transaction.state.log.replication.factor': 1,
  'transaction.state.log.min.isr': 1,
  'transaction.state.log.num.partitions': 1,
  'share.coordinator.state.topic.replication.factor': 1,
  'share.coordinator.state.topic.min.isr': 1,
  'log.cleaner.dedupe.buffer.size': 4 * 2 ** 20,
};

/** Kafka logs only errors by default, and these tests need its word that it has started. */
const LOG_PROGRESS = ['-Dlog4j2.level=INFO'];

export type Kafka = Awaited<ReturnType<typeof startKafka>>;

/** One real Kafka node, with id 1, serving. `settings` are broker properties. */
export function startKafka(settings: Record<string, string | number | boolean> = {}) {
  return inOwnLab(async (lab) => {
    const port = await freePorts(2);
    const [address, controllerAddress] = [`127.0.0.1:${port}`, `127.0.0.1:${port + 1}`];
    const data = join(lab.folder, 'data');
    const properties = Object.entries({
      'process.roles': 'broker,controller',
      'node.id': 1,
      'controller.quorum.voters': `1@${controllerAddress}`,
      'controller.listener.names': 'CONTROLLER',
      listeners: `PLAINTEXT://${address},CONTROLLER://${controllerAddress}`,
      'log.dirs': data,
      ...SINGLE_NODE,
      ...settings,
    });
    const path = join(lab.folder, 'server.properties');
    await writeFile(path, properties.map(([name, value]) => `${name}=${value}\n`).join(''));

    const format = ['format', `--cluster-id=${randomBytes(16).toString('base64url')}`, `--config=${path}`];
    await lab.run({ name: "Kafka's storage tool", command: javaCommand('kafka.tools.StorageTool', format) });
    const flags = [...LOG_PROGRESS, `-Djava.io.tmpdir=${lab.folder}`];
    const { child } = lab.start({ name: 'Kafka', command: javaCommand('kafka.Kafka', [path], { flags }) });
    await lab.wait('Kafka to start', printed(child.stdout, 'Kafka Server started'));
    return { address, port, data };
  });
}
