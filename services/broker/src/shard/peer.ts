import { invariant, TailraceError } from '@tailrace/errors';
import { MAX_CLIENT_ID_BYTES } from '@tailrace/rpc';
import type { Principal } from '@tailrace/security';

/** Who is at the other end of a connection. */
export interface Peer {
  /** Undefined until it has signed in, and never changed after that. `ANYONE` when authentication is off. */
  principal: Principal | undefined;
  /** What the application calls itself, which proves nothing. Empty when it has not said. */
  clientId: string;
}

/** For front ends, which get no request before a sign-in. */
export function principalOf({ principal }: Peer): Principal {
  invariant(principal !== undefined, 'a connection has signed in before its requests are served');
  return principal;
}

export function identify(peer: Peer, clientId: string): void {
  if (Buffer.byteLength(clientId) > MAX_CLIENT_ID_BYTES)
    throw new TailraceError('INVALID_ARGUMENT', `A client id has at most ${MAX_CLIENT_ID_BYTES} bytes.`);
  peer.clientId = clientId;
}
