import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { messageOf } from '@tailrace/errors';
import { type Address, cannotListen, formatAddress, type TlsOptions } from '@tailrace/platform';
import { isLoopback, listenOn } from '@tailrace/platform/node';
import { TlsCredentials } from '@tailrace/platform/tls';
import { NAME_LABELS } from './catalog.js';
import { processSamples } from './process-samples.js';
import type { Monitored } from './samples.js';

/** Nobody signs in here, so strangers must not be able to take the descriptors and memory that the service needs. */
const MAX_CONNECTIONS = 64;
const IDLE_TIMEOUT_MS = 10_000;

export interface EndpointOptions extends Address {
  /** Services join and leave as they start and stop. With none, the process is live and not ready. */
  readonly monitored: ReadonlySet<Monitored>;
  /** Serves the series that name topics and groups even beyond loopback. */
  readonly publishesNames?: boolean | undefined;
  /** The service's own, whose expiry is a metric. */
  readonly tls?: TlsOptions | undefined;
}

export interface Endpoint {
  /** As `host:port`. */
  readonly address: string;
  close(): Promise<void>;
}

interface Reply {
  readonly status: number;
  readonly body: string;
  readonly contentType?: string;
}

/** Serves `/metrics`, `/livez` and `/readyz` over HTTP. */
export async function openEndpoint(options: EndpointOptions): Promise<Endpoint> {
  const { host } = options;
  const isLocal = await isLoopback(host).catch((cause) => Promise.reject(cannotListen(options, cause)));
  const pages = new Pages(options, isLocal);
  const timeouts = { requestTimeout: IDLE_TIMEOUT_MS, connectionsCheckingInterval: 1000 };
  const server = createServer(timeouts, async (request, response) => {
    const { status, body, contentType } = await pages
      .replyTo(request)
      .catch((error): Reply => ({ status: 500, body: `${messageOf(error)}\n` }));
    response.writeHead(status, { 'content-type': contentType ?? 'text/plain; charset=utf-8' }).end(body);
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.setTimeout(IDLE_TIMEOUT_MS);
  return {
    address: formatAddress({ host, port: await listenOn(server, options) }),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

class Pages {
  readonly #options: EndpointOptions;
  readonly #isLocal: boolean;
  readonly #credentials: TlsCredentials | undefined;
  /** Requests that overlap share it. */
  #scraping: Promise<Reply> | undefined;

  constructor(options: EndpointOptions, isLocal: boolean) {
    this.#options = options;
    this.#isLocal = isLocal;
    this.#credentials = options.tls && new TlsCredentials(options.tls);
  }

  async replyTo({ method, url = '', headers }: IncomingMessage): Promise<Reply> {
    if (method !== 'GET' && method !== 'HEAD')
      return { status: 405, body: 'Only GET and HEAD are served.\n' };
    if (this.#isLocal && !this.#isOwnName(headers.host))
      return { status: 403, body: 'On loopback, ask by address or as localhost.\n' };
    switch (url.split('?')[0]) {
      case '/metrics':
        this.#scraping ??= this.#scrape().finally(() => {
          this.#scraping = undefined;
        });
        return this.#scraping;
      case '/livez':
        return verdictOf(await this.#askAll((service) => service.whyNotLive()));
      case '/readyz':
        if (this.#options.monitored.size === 0) return verdictOf(['The service is not running.']);
        return verdictOf(await this.#askAll((service) => service.whyNotReady()));
      default:
        return { status: 404, body: 'The paths are /metrics, /livez and /readyz.\n' };
    }
  }

  /** A web page could point a name of its own at loopback, and so read the metrics through a browser. */
  #isOwnName(hostHeader = 'localhost'): boolean {
    const name = hostHeader.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
    return name === 'localhost' || name === this.#options.host || isIP(name) !== 0;
  }

  async #scrape(): Promise<Reply> {
    const { registryOf } = await import('./exposition.js');
    const showsNames = this.#isLocal || this.#options.publishesNames;
    const samples = (await this.#askAll((service) => service.samples()))
      .flat()
      .filter(({ labels }) => showsNames || !NAME_LABELS.some((label) => label in labels));
    const registry = registryOf([...samples, ...processSamples(this.#credentials)]);
    return { status: 200, body: await registry.metrics(), contentType: registry.contentType };
  }

  #askAll<T>(ask: (service: Monitored) => Promise<T>): Promise<T[]> {
    return Promise.all(Array.from(this.#options.monitored, ask));
  }
}

function verdictOf(reasons: readonly (string | undefined)[]): Reply {
  const body = reasons.filter(Boolean).join('\n');
  return body ? { status: 503, body: `${body}\n` } : { status: 200, body: 'OK\n' };
}
