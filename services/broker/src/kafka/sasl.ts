import { KafkaError, type ResponseInput } from '@tailrace/kafka-protocol';
import { needlessSignIn } from '../sign-in/authenticator.js';
import type { Handlers } from './handler.js';

/** For connections that need no sign-in, or are past it. `SaslExchange` serves the others. */
export const SASL_HANDLERS: Handlers = {
  SaslHandshake: {
    versions: [0, 1],
    // Only the next step's response has room to say that authentication is off.
    handle: ({ mechanism }, { principal, version }) =>
      principal.kind === 'anyone' && version > 0
        ? { mechanisms: [mechanism] }
        : { errorCode: KafkaError.ILLEGAL_SASL_STATE, mechanisms: [] },
  },
  SaslAuthenticate: { versions: [0, 2], handle: (_, { core }) => signInFailure(needlessSignIn(core)) },
};

export function signInFailure({ message }: Error): ResponseInput<'SaslAuthenticate'> {
  return {
    errorCode: KafkaError.SASL_AUTHENTICATION_FAILED,
    errorMessage: message,
    authBytes: Buffer.alloc(0),
  };
}
