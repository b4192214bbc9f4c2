import { type BigIntStats, fstatSync } from 'node:fs';

/**
 * Node's `realpathSync` consults the result of the last plain `stat`, and follows no more links if that was of a pipe.
 * Modules would then load from the wrong paths. Results as BigInts are kept apart.
 */
export function statsOf(descriptor: number): BigIntStats {
  return fstatSync(descriptor, { bigint: true });
}
