import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { startEtcd } from '../../support/etcd.js';
import { freePorts } from '../../support/ports.js';
import { LAUNCHER } from '../../support/processes.js';
import { inOwnLab, type Lab, printed } from './lab.js';

export type Tailrace = Awaited<ReturnType<typeof startTailrace>>;

/**
 * etcd, a controller and brokers numbered from 1, each a process, with default settings. Topics have as many
 * replicas as there are brokers. It lives until `close`, so one cluster can serve a whole file.
 */
export async function startTailrace({ size = 1, shards = 1 } = {}) {
  const etcd = await startEtcd();
  const services = await inOwnLab((lab) => startServices(lab, etcd.url, size, shards)).catch(
    async (error) => {
      await etcd.close();
      throw error;
    },
  );
  const address = services.brokers.map((broker) => broker.address).join();
  const admin = new Admin({ brokers: address, admin: services.adminAddress });
  const close = async () => {
    await admin.close();
    await services.close().finally(etcd.close);
  };
  return {
    ...services,
    /** Every broker's `host:port`, with commas between. */
    address,
    admin,
    /** Points the `tailrace` command at this cluster. */
    env: { TAILRACE_BROKERS: address, TAILRACE_ADMIN: services.adminAddress },
    close,
    [Symbol.asyncDispose]: close,
  };
}

async function startServices(lab: Lab, etcdUrl: string, size: number, shards: number) {
  const launch = async (service: string, flags: Record<string, string | number>) => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const running = lab.start({ name: service, command: [process.execPath, LAUNCHER, service, ...args] });
    await lab.wait(`a ${service} to start`, printed(running.child.stderr, `"${service} ready"`));
    return running;
  };

  const adminPort = await freePorts(1 + size * shards);
  const adminAddress = `127.0.0.1:${adminPort}`;
  await launch('controller', { etcd: etcdUrl, port: adminPort, 'default-replicas': size });

  const startBroker = async (id: number) => {
    const port = adminPort + 1 + (id - 1) * shards;
    const data = join(lab.folder, `broker-${id}`);
    const flags = { id, port, data, shards, controllers: adminAddress };
    const running = await launch('broker', flags);
    return {
      id,
      port,
      data,
      address: `127.0.0.1:${port}`,
      kill: () => running.stop('SIGKILL'),
    };
  };
  const brokers = await Promise.all(Array.from({ length: size }, (_, index) => startBroker(index + 1)));
  return { adminAddress, brokers };
}
