import { once } from 'node:events';
import { clientSettings, Router } from '@tailrace/connection';
import { messageOf, TailraceError } from '@tailrace/errors';
import { formatAddress, isEveryInterface } from '@tailrace/platform';
import { DataCalls } from '@tailrace/rpc';
import { clientOptionsOf, type SignInFlags } from '../security/client-options.js';
import { DEFAULT_HOST } from '../syntax/flags.js';
import { print } from '../terminal/output.js';

const TIMEOUT_MS = 2_000;
/** Longer than a broker waits for a stuck shard. */
const VERDICT_TIMEOUT_MS = 4_000;
/** Its code loads at the first request. */
const CONSOLE_TIMEOUT_MS = 8_000;

interface HealthFlags extends SignInFlags {
  host: string;
  port: number;
}

/** Both commands pass on the service's own verdict, which is that of its `/readyz`. */
export async function broker(flags: HealthFlags): Promise<void> {
  const router = new Router(settingsOf(flags));
  try {
    const connection = await router.connection(addressOf(flags));
    const { whyNotReady } = await connection.call(DataCalls.health, {});
    if (whyNotReady) throw new TailraceError('UNAVAILABLE', whyNotReady);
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

/** The console serves its pages whether or not the cluster answers. */
export async function console(flags: HealthFlags): Promise<void> {
  const tls = await settingsOf(flags).security.tlsTerms();
  const url = `${tls ? 'https' : 'http'}://${addressOf(flags)}/`;
  const { get } = await (tls ? import('node:https') : import('node:http'));
  const request = get(url, {
    ...tls?.credentials.current.options,
    signal: AbortSignal.timeout(CONSOLE_TIMEOUT_MS),
  });
  const [{ statusCode }] = await once(request, 'response').catch((cause) => {
    throw new TailraceError('UNREACHABLE', `No console answered at ${url}: ${messageOf(cause)}`);
  });
  request.destroy();
  if (statusCode !== 200)
    throw new TailraceError('UNAVAILABLE', `${url} answered with the status ${statusCode}.`);
  await print(`The console at ${addressOf(flags)} is serving.`);
}

function settingsOf(flags: HealthFlags) {
  const options = clientOptionsOf({ ...flags, brokers: [addressOf(flags)] });
  return clientSettings({ ...options, connectTimeoutMs: TIMEOUT_MS, requestTimeoutMs: VERDICT_TIMEOUT_MS });
}

/** The flags are the service's own, so the host may stand for every interface. */
function addressOf({ host, port }: HealthFlags): string {
  return formatAddress({ host: isEveryInterface(host) ? DEFAULT_HOST : host, port });
}
