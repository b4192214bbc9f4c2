import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { startEtcd } from '../../support/etcd.js';
import { freePorts } from '../../support/ports.js';
import { LAUNCHER } from '../../support/processes.js';
import { inOwnLab, type Lab, printed } from './lab.js';
import { makeSecurity } from './security.js';

export type Tailrace = Awaited<ReturnType<typeof startTailrace>>;

/**
 * etcd, a controller and brokers numbered from 1, each a process, with default settings. Topics have as many
 * replicas as there are brokers. It lives until `close`, so one cluster can serve a whole file.
 * A secured one has TLS and a first user, whom `admin` signs in as, and each broker also has a plaintext listener.
 */
export async function startTailrace({ size = 1, shards = 1, isSecured = false } = {}) {
  const etcd = await startEtcd();
  const services = await inOwnLab((lab) => startServices(lab, etcd.url, size, shards, isSecured)).catch(
    async (error) => {
      await etcd.close();
      throw error;
    },
  );
  const address = services.brokers.map((broker) => broker.address).join();
  const admin = new Admin({ brokers: address, admin: services.adminAddress, ...services.security?.client });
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

async function startServices(lab: Lab, etcdUrl: string, size: number, shards: number, isSecured: boolean) {
  const security = isSecured ? await makeSecurity(lab) : undefined;
  const launch = async (service: string, flags: Record<string, string | number | true>) => {
    const args = Object.entries({ ...flags, ...security?.serviceFlags }).map(([name, value]) =>
      value === true ? `--${name}` : `--${name}=${value}`,
    );
    const running = lab.start({ name: service, command: [process.execPath, LAUNCHER, service, ...args] });
    await lab.wait(`a ${service} to start`, printed(running.child.stderr, `"${service} ready"`));
    return running;
  };

  const adminPort = await freePorts(1 + size * shards * (security ? 2 : 1));
  const adminAddress = `127.0.0.1:${adminPort}`;
  await launch('controller', {
    etcd: etcdUrl,
    port: adminPort,
    'default-replicas': size,
    ...security?.firstUserFlags,
  });

  const startBroker = async (id: number) => {
    const port = adminPort + 1 + (id - 1) * shards;
    const data = join(lab.folder, `broker-${id}`);
    const flags = { id, port, data, shards, controllers: adminAddress };
    const plaintextPort = port + size * shards;
    const plaintextAddress = security && `127.0.0.1:${plaintextPort}`;
    const external = plaintextAddress && {
      'external-port': plaintextPort,
      'external-advertise': plaintextAddress,
      'external-plaintext': true,
    };
    const running = await launch('broker', { ...flags, ...external });
    return {
      id,
      port,
      data,
      address: `127.0.0.1:${port}`,
      plaintextAddress,
      kill: () => running.stop('SIGKILL'),
    };
  };
  const brokers = await Promise.all(Array.from({ length: size }, (_, index) => startBroker(index + 1)));
  return { adminAddress, brokers, security };
}
