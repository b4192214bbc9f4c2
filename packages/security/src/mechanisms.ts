// It has a path of its own, so that a client can name mechanisms without loading TLS.
import { ScramMechanism } from '@tailrace/rpc';

/** By their names in SASL. */
export const SCRAM_MECHANISMS = {
  'SCRAM-SHA-256': ScramMechanism.SCRAM_MECHANISM_SHA_256,
  'SCRAM-SHA-512': ScramMechanism.SCRAM_MECHANISM_SHA_512,
} as const;

export type SaslMechanism = keyof typeof SCRAM_MECHANISMS | 'PLAIN';
