import { clientSettings, Router } from '@tailrace/connection';
import { formatAddress } from '@tailrace/platform';
import { DEFAULT_HOST } from '../flags.js';
import { print } from '../terminal/output.js';

const TIMEOUT_MS = 2_000;

interface HealthFlags {
  host: string;
  port: number;
}

/** A broker answers metadata only once it has joined its cluster, and goes on doing so without a controller. */
export async function broker(flags: HealthFlags): Promise<void> {
  const brokers = addressOf(flags);
  const router = new Router(
    clientSettings({ brokers, connectTimeoutMs: TIMEOUT_MS, requestTimeoutMs: TIMEOUT_MS }),
  );
  try {
    await router.refreshCluster();
  } finally {
    router.close();
  }
  await print(`The broker at ${brokers} is serving.`);
}

export async function controller(flags: HealthFlags): Promise<void> {
  const { checkHealth } = await import('@tailrace/rpc/grpc');
  await checkHealth(addressOf(flags), TIMEOUT_MS);
  await print(`The controller at ${addressOf(flags)} is serving.`);
}

/** The flags are the service's own, so the host may stand for every interface. */
function addressOf({ host, port }: HealthFlags): string {
  return formatAddress({ host: host === '0.0.0.0' || host === '::' ? DEFAULT_HOST : host, port });
}
