import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import {
  type CallProperties,
  Channel,
  type ClientOptions,
  credentials,
  type ServiceError,
} from '@grpc/grpc-js';
import { messageOf } from '@tailrace/errors';
import { formatAddress } from '@tailrace/platform';
import type { TlsCredentials } from '@tailrace/platform/tls';
import type { Password } from '@tailrace/rpc';
import { noop } from 'cockatiel';
import { Etcd3 } from 'etcd3';
import type { EtcdEndpoint } from './etcd-endpoints.js';

const CALL_TIMEOUT_MS = 5_000;
/** Short enough for a renewal to reach another member before the lease runs out. */
const LEASE_CALL_TIMEOUT_MS = 1_000;
/** A transaction or sign-in is safe to send again, and every failover waits behind one stuck on a frozen member. */
const TRANSACTION_TIMEOUT_MS = 1_500;
/**
 * Refusals that a new token may cure, after which a call has done nothing. The last comes when authentication is turned on
 * and, for want of a token, etcd takes the name in our certificate for the user.
 */
const STALE_TOKEN =
  /etcdserver: (invalid auth token|revision of auth store is old|user name is empty|permission denied)/;
const NO_AUTHENTICATION = 'etcdserver: authentication is not enabled';

export interface EtcdTerms {
  readonly tls: TlsCredentials;
  /** Asked at each sign-in, so that a password's file can change. */
  readonly login: (() => Password) | undefined;
}

/**
 * One member of etcd, and our token there. etcd3's own sign-in is not used: it retries without end, knows only one of the
 * ways in which a token goes stale, and opens a channel each time that ignores our options and is never closed.
 */
export class EtcdMember {
  readonly url: string;
  readonly #client: Etcd3;
  readonly #login: EtcdTerms['login'];
  #signedIn: Promise<void> | undefined;
  #token: string | undefined;

  constructor({ url, address, isTls }: EtcdEndpoint, { tls, login }: EtcdTerms) {
    this.url = url;
    this.#login = login;
    const grpcOptions: ClientOptions = {
      'grpc.max_receive_message_length': 64 * 2 ** 20,
      // etcd3 replaces a channel that failed, and the new one must not inherit its reconnect backoff.
      'grpc.use_local_subchannel_pool': 1,
      'grpc.enable_retries': 0,
      'grpc.enable_http_proxy': 0,
      ...(isTls && { channelFactoryOverride: tlsChannels(address.host, tls) }),
      callInvocationTransformer: (call) => withToken(call, this.#token),
    };
    this.#client = new Etcd3({
      hosts: formatAddress(address),
      faultHandling: { host: () => noop, global: noop },
      defaultCallOptions: ({ service, method }) => ({
        // gRPC takes deadlines in real time, whatever clock the controller runs on.
        deadline: Date.now() + timeoutMsOf(service, method),
      }),
      grpcOptions,
    });
  }

  async call<T>(use: (client: Etcd3) => Promise<T>): Promise<T> {
    try {
      return await this.#attempt(use);
    } catch (error) {
      if (!this.#login || !STALE_TOKEN.test(messageOf(error))) throw error;
      return this.#attempt(use);
    }
  }

  close(): void {
    this.#client.close();
  }

  async #attempt<T>(use: (client: Etcd3) => Promise<T>): Promise<T> {
    if (!this.#login) return use(this.#client);
    this.#signedIn ??= this.#signIn(this.#login());
    const signedIn = this.#signedIn;
    try {
      await signedIn;
      return await use(this.#client);
    } catch (error) {
      // After any failure, since an etcd that was restored lets calls with a later token time out.
      if (this.#signedIn === signedIn) this.#signedIn = undefined;
      throw error;
    }
  }

  async #signIn({ user: name, password }: Password): Promise<void> {
    try {
      this.#token = (await this.#client.auth.authenticate({ name, password })).token;
    } catch (error) {
      // So that controllers can be given their password before etcd starts to ask for it.
      if (!messageOf(error).includes(NO_AUTHENTICATION)) throw error;
      this.#token = undefined;
    }
  }
}

type Call = CallProperties<unknown, unknown>;

/** etcd3 sends a call again, without end, for as long as it fails with a plain `Error` that speaks of an invalid token. */
class TokenRefused extends Error {}

function withToken(call: Call, token: string | undefined): Call {
  const { metadata, methodDefinition, callback } = call;
  if (token === undefined || methodDefinition.path.endsWith('/Authenticate')) return call;
  metadata.set('token', token);
  if (!callback) return call;
  const disguised = (error: ServiceError) =>
    STALE_TOKEN.test(error.message) ? Object.assign(new TokenRefused(error.message), error) : error;
  return { ...call, callback: (error, reply) => callback(error && disguised(error), reply) };
}

function timeoutMsOf(service: string, method: string): number {
  if (method === 'txn' || method === 'authenticate') return TRANSACTION_TIMEOUT_MS;
  return service === 'Lease' && method !== 'leaseGrant' ? LEASE_CALL_TIMEOUT_MS : CALL_TIMEOUT_MS;
}

/** Each channel takes the certificates as their files have them then. */
function tlsChannels(
  host: string,
  tls: TlsCredentials,
): NonNullable<ClientOptions['channelFactoryOverride']> {
  return (target, _plain, options) =>
    new Channel(
      target,
      credentials.createFromSecureContext(tls.current.context, {
        rejectUnauthorized: true,
        checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
      }),
      // grpc-js would give an address as the server's name, which TLS forbids.
      { ...options, ...(isIP(host) && { 'grpc.ssl_target_name_override': 'etcd' }) },
    );
}
