import type { Random } from '@tailrace/platform';

const POOL_BYTES = 4 * 1024 * 1024;
const MAX_COUNT = 50_000;
const EVENTS = ['view', 'search', 'click', 'add-to-cart', 'checkout', 'refund'];

/** Values cut from JSON events with random ids, so that they compress about as well as real ones. */
export function samplePayloads(random: Random, sizeBytes: number): Buffer[] {
  const count = Math.min(MAX_COUNT, Math.ceil(POOL_BYTES / sizeBytes));
  const pool = Buffer.alloc(count * sizeBytes);
  const below = (limit: number) => Math.floor(random.fraction() * limit);
  for (let position = 0; position < pool.length; ) {
    const event = {
      id: below(2 ** 48).toString(16),
      user: below(1e7),
      event: EVENTS[below(EVENTS.length)],
      item: below(1e5),
      cents: below(1e4),
    };
    position += pool.write(JSON.stringify(event), position);
  }
  return Array.from({ length: count }, (_, index) =>
    pool.subarray(index * sizeBytes, (index + 1) * sizeBytes),
  );
}
