import { TailraceError } from '@tailrace/errors';
import { HealthImplementation, type ServingStatus, service } from 'grpc-health-check';
import { Peer } from './peer.js';
import type { ServiceBinding } from './server.js';
import type { WireMethod } from './wire-method.js';

/** The standard `grpc.health.v1.Health` service, with one status for all its names. It starts as not serving. */
export class HealthService {
  readonly #health = new HealthImplementation();
  readonly #names: readonly string[];
  #serving: boolean | undefined;

  readonly binding: ServiceBinding = (server) => this.#health.addToServer(server);

  /** The empty name stands for the whole server. */
  constructor(names: readonly string[]) {
    this.#names = names;
    this.set(false);
  }

  /** Watchers hear only of changes. */
  set(serving: boolean): void {
    if (this.#serving === serving) return;
    this.#serving = serving;
    for (const name of this.#names) this.#health.setStatus(name, serving ? 'SERVING' : 'NOT_SERVING');
  }
}

/** Fails unless the controller at the address says that it is serving. */
export async function checkHealth(address: string, timeoutMs: number): Promise<void> {
  const peer = new Peer(address, timeoutMs);
  const method = service.Check as WireMethod;
  const call = { method, request: { service: '' }, signal: new AbortController().signal, forwarded: false };
  try {
    const { status } = (await peer.unary(call, timeoutMs)) as { status: ServingStatus };
    if (status === 'SERVING') return;
    throw new TailraceError(
      'UNAVAILABLE',
      `${address} is running, but knows of no active controller. Check etcd.`,
    );
  } finally {
    peer.disconnect();
  }
}
