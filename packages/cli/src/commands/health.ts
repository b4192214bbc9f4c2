import { clientSettings, Router } from '@tailrace/connection';
import { formatAddress, isEveryInterface } from '@tailrace/platform';
import { DEFAULT_HOST } from '../flags.js';
import { clientOptionsOf, type SignInFlags } from '../security/client-options.js';
import { print } from '../terminal/output.js';

const TIMEOUT_MS = 2_000;

interface HealthFlags extends SignInFlags {
  host: string;
  port: number;
}

/** A broker answers metadata only once it has joined its cluster, and goes on doing so without a controller. */
export async function broker(flags: HealthFlags): Promise<void> {
  const router = new Router(settingsOf(flags));
  try {
    await router.refreshCluster();
  } finally {
    router.close();
  }
  await print(`The broker at ${addressOf(flags)} is serving.`);
}

export async function controller(flags: HealthFlags): Promise<void> {
  const { checkHealth } = await import('@tailrace/rpc/grpc');
  await checkHealth(addressOf(flags), TIMEOUT_MS, await settingsOf(flags).security.tlsTerms());
  await print(`The controller at ${addressOf(flags)} is serving.`);
}

function settingsOf(flags: HealthFlags) {
  const options = clientOptionsOf({ ...flags, brokers: [addressOf(flags)] });
  return clientSettings({ ...options, connectTimeoutMs: TIMEOUT_MS, requestTimeoutMs: TIMEOUT_MS });
}

/** The flags are the service's own, so the host may stand for every interface. */
function addressOf({ host, port }: HealthFlags): string {
  return formatAddress({ host: isEveryInterface(host) ? DEFAULT_HOST : host, port });
}
