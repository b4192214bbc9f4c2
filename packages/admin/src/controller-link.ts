import { type ClientSettings, NeverReachedError, type Router, worthRetrying } from '@tailrace/connection';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { sleep } from '@tailrace/platform';
import { type AdminApi, AdminServiceDefinition } from '@tailrace/rpc';
import type { ServiceClient } from '@tailrace/rpc/grpc-client';

const REOPEN_AFTER_MS = 100;

type Client = ServiceClient<typeof AdminServiceDefinition>;

/** Finds the controllers and repeats a call until the active one answers, so every call must be safe to repeat. */
export class ControllerLink {
  readonly #router: Router;
  readonly #settings: ClientSettings;
  readonly #givenAddresses: readonly string[] | undefined;
  #connected: { readonly addresses: string; readonly client: Client } | undefined;
  #everReached = false;
  #closed = false;

  constructor(router: Router, settings: ClientSettings, givenAddresses: readonly string[] | undefined) {
    this.#router = router;
    this.#settings = settings;
    this.#givenAddresses = givenAddresses;
  }

  call<T>(signal: AbortSignal | undefined, use: (api: AdminApi) => Promise<T>): Promise<T> {
    const { platform, connectTimeoutMs, requestTimeoutMs } = this.#settings;
    const startedAtMs = platform.clock.monotonic();
    return this.#router.retry({ timeoutMs: requestTimeoutMs, signal }, async (failures) => {
      const client = failures === 0 && this.#connected ? this.#connected.client : await this.#connect();
      try {
        const result = await use(client);
        this.#everReached = true;
        return result;
      } catch (error) {
        if (hasCode(error, 'CLOSED') && !this.#closed) {
          throw new TailraceError('CONNECTION_LOST', "The controllers' addresses changed during the call.");
        }
        if (!hasCode(error, 'UNREACHABLE')) this.#everReached = true;
        // One attempt proves little: on a busy machine, loading gRPC at either end can use up its time.
        const outOfPatience = failures > 0 && platform.clock.monotonic() - startedAtMs >= connectTimeoutMs;
        throw !this.#everReached && outOfPatience ? this.#neverReached(error) : error;
      }
    });
  }

  /** Opens the stream again whenever it breaks, so its first message must make up for any that were missed. */
  async *stream<T>(
    signal: AbortSignal | undefined,
    open: (api: AdminApi) => AsyncIterable<T>,
  ): AsyncGenerator<T> {
    for (;;) {
      const { messages, first } = await this.call(signal, async (api) => {
        const messages = open(api)[Symbol.asyncIterator]();
        return { messages, first: await messages.next() };
      });
      try {
        for (let next = first; !next.done; next = await messages.next()) yield next.value;
      } catch (error) {
        // Another call closes the client when the controllers' addresses change.
        if (!worthRetrying(error) && !hasCode(error, 'CLOSED')) throw error;
      } finally {
        await messages.return?.();
      }
      await sleep(this.#settings.platform.clock, REOPEN_AFTER_MS, signal);
    }
  }

  close(): void {
    this.#closed = true;
    this.#connected?.client.close();
  }

  async #connect(): Promise<Client> {
    const { security, requestTimeoutMs } = this.#settings;
    const { login, hasTls } = security;
    if (login && !hasTls) {
      throw new TailraceError(
        'INVALID_ARGUMENT',
        'The admin API takes a password only over TLS. Give the tls option beside auth.',
      );
    }
    const tls = await security.tlsTerms();
    // Most programs that import the clients never make an admin call, and need not load HTTP/2.
    const { connectService } = await import('@tailrace/rpc/grpc-client');
    const addresses = this.#givenAddresses ?? (await this.#router.refreshCluster()).adminAddresses;
    if (this.#closed) throw new TailraceError('CLOSED', 'The client has been closed.');
    if (this.#connected?.addresses !== addresses.join()) {
      this.#connected?.client.close();
      const client = connectService(AdminServiceDefinition, addresses, {
        timeoutMs: requestTimeoutMs,
        tls,
        login,
      });
      this.#connected = { addresses: addresses.join(), client };
    }
    return this.#connected.client;
  }

  #neverReached(cause: unknown): NeverReachedError {
    const advice = this.#givenAddresses
      ? 'Check the admin address, and that a controller is running there.'
      : 'The brokers name that as the admin address. Check that a controller is running, or give an address that ' +
        'works from here with the admin option (--admin).';
    const tlsAdvice = this.#settings.security.hasTls
      ? 'With the tls option, it must speak TLS and have a certificate that is trusted.'
      : 'If it requires TLS, give the tls option.';
    return new NeverReachedError(`${messageOf(cause)} ${advice} ${tlsAdvice}`, { cause });
  }
}
