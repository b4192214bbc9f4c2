import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Lab } from '../harness/lab.js';
import { addressOf, freePorts } from '../harness/ports.js';
import { Server } from '../harness/server.js';
import { CLI } from '../paths.js';
import { writeCertificates } from '../products/certificates.js';
import { startEtcd } from '../products/etcd.js';

export interface BrokerTerms {
  readonly budgetBytes: number;
  readonly syncDelayMs: number;
  readonly tls: boolean;
}

/** One broker of one shard on a slowed disk, in a process of its own, beside a controller and etcd. */
export async function deployBroker(lab: Lab, { budgetBytes, syncDelayMs, tls }: BrokerTerms) {
  const [etcdPort, peerPort, adminPort, port] = (await freePorts(4)) as [number, number, number, number];
  const { ca, flags } = tls ? await encryption(lab) : { ca: undefined, flags: [] };
  const { etcd, url } = startEtcd(lab, etcdPort, peerPort);
  await etcd.listening();
  const command = [process.execPath, CLI, 'controller', `--etcd=${url}`, `--port=${adminPort}`];
  command.push('--default-replicas=1', ...flags);
  await new Server(lab, { name: 'the controller', command }, adminPort).listening();

  const broker = lab.start({
    name: 'the broker',
    command: [
      ...['env', `SYNC_DELAY_MS=${syncDelayMs}`, process.execPath],
      `--require=${join(import.meta.dirname, '../scale/slow-syncs.cjs')}`,
      ...[CLI, 'broker', '--id=1', '--shards=1', `--port=${port}`, `--controllers=${addressOf(adminPort)}`],
      ...[
        `--data=${join(lab.folder, 'data')}`,
        `--memory-budget=${budgetBytes}`,
        '--log-level=debug',
        ...flags,
      ],
    ],
  });
  const log = { isReady: false, evictions: 0, peakBytes: Number.NaN };
  createInterface(broker.child.stderr).on('line', (line) => {
    if (line.includes('"broker ready"')) log.isReady = true;
    else if (line.includes('while others waited for memory')) log.evictions++;
    else if (line.includes('"memory budget"')) log.peakBytes = JSON.parse(line).peakBytes;
  });
  await lab.until('the broker', async () => log.isReady);
  return { broker, port, ca, log };
}

async function encryption(lab: Lab): Promise<{ ca: string; flags: string[] }> {
  const { authority, server } = await writeCertificates(lab);
  const flags = ['--insecure', `--tls-ca=${authority}`, `--tls-cert=${server}`, `--tls-key=${server}`];
  return { ca: await readFile(authority, 'utf8'), flags };
}
