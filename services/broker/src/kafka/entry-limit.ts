import { type ApiName, decodeRequest, MAX_MESSAGE_ELEMENTS, type RequestOf } from '@tailrace/kafka-protocol';
import type { Core } from '../core/core.js';

/** For what is not a partition that exists: groups, settings, and topics that are missing or new. */
const SPARE_ENTRIES = 100_000;
/** Its topic and itself, each also in a list of what to forget or to own. */
const ENTRIES_PER_PARTITION = 4;

/**
 * A request is decoded, and mostly answered, in one turn, at a few microseconds an entry. So it may list only as much
 * as this cluster gives cause for.
 */
export function decodeWithinLimit<Name extends ApiName>(
  core: Core,
  name: Name,
  version: number,
  body: Buffer,
): RequestOf<Name> {
  let limit = SPARE_ENTRIES;
  // Every entry takes a byte, so a smaller request needs no count.
  if (body.length > limit) {
    for (const { partitions } of core.partitions.cluster.topics.values())
      limit += ENTRIES_PER_PARTITION * partitions.length;
  }
  return decodeRequest(name, version, body, Math.min(limit, MAX_MESSAGE_ELEMENTS));
}
