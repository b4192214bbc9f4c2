import { requestSizeAt, SIZE_BYTES } from '../kafka/framing.js';
import type { SaslExchange } from '../kafka/sasl-exchange.js';
import type { Authenticator } from './authenticator.js';
import type { Dialect } from './dialect.js';

/** SaslHandshake, ApiVersions and SaslAuthenticate. Kafka's codec is not loaded until one of them comes. */
const SIGN_IN_KEYS = [17, 18, 36];
const KEY_BYTES = 2;

export function kafkaDialect(authenticator: Authenticator): Dialect {
  let exchange: SaslExchange | undefined;
  return {
    headOf(bytes) {
      if (bytes.length < SIZE_BYTES + KEY_BYTES) return undefined;
      if (exchange?.isBare) return { sizeBytes: SIZE_BYTES + bytes.readUInt32BE(), isForSignIn: true };
      const isForSignIn = SIGN_IN_KEYS.includes(bytes.readInt16BE(SIZE_BYTES));
      return { sizeBytes: SIZE_BYTES + requestSizeAt(bytes, 0), isForSignIn };
    },

    async answer(message) {
      exchange ??= new (await import('../kafka/sasl-exchange.js')).SaslExchange(authenticator);
      return exchange.answer(message.subarray(SIZE_BYTES));
    },

    refusal: (message, error) => exchange?.refusal(message.subarray(SIZE_BYTES), error) ?? [],
  };
}
