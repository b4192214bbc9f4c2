import type { ClusterDescription } from '@tailrace/admin';
import { checkHealth } from '@tailrace/rpc/grpc';
import { Hono } from 'hono';
import { Leaders } from '../leaders.js';
import type { Session, SessionEnv } from '../session.js';

const HEALTH_TIMEOUT_MS = 2000;

export function describeCluster({ recent, reader }: Session): Promise<ClusterDescription> {
  return recent.get('cluster', () => reader.describeCluster());
}

/** Those that the brokers name. */
async function checkControllers({ router, settings }: Leaders) {
  const [{ adminAddresses }, tls] = await Promise.all([
    router.refreshCluster(),
    settings.security.tlsTerms(),
  ]);
  const isServing = (address: string) =>
    checkHealth(address, HEALTH_TIMEOUT_MS, tls).then(
      () => true,
      () => false,
    );
  return Promise.all(
    adminAddresses.map(async (address) => ({ address, isServing: await isServing(address) })),
  );
}

export const cluster = new Hono<SessionEnv>()
  .get('/', async (c) => c.json(await describeCluster(c.var.session)))
  .get('/controllers', async (c) => {
    const { session } = c.var;
    return c.json(await session.recent.get('controllers', () => checkControllers(session.part(Leaders))));
  });
