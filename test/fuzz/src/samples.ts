import type { SeededRandom } from '@tailrace/platform/simulated';
import { type BuildOptions, buildBatch } from '@tailrace/records';

export const TOPIC_ID = '0123456789abcdef'.repeat(2);

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function someText(random: SeededRandom): string {
  return random.pick(['', 'a', 'orders', 'été 😀', '__proto__', TOPIC_ID]);
}

/** Its values repeat themselves, so that every codec finds matches in them. */
export function someBatch(random: SeededRandom, options: BuildOptions = {}): Buffer {
  const field = () => (random.chance(0.1) ? null : someText(random).repeat(1 + random.below(3)));
  const records = times(1 + random.below(3), () => ({
    key: field(),
    value: field(),
    timestamp: random.below(2 ** 41),
    headers: times(random.below(3), () => ({ key: someText(random).slice(0, 3), value: field() })),
  }));
  return buildBatch(records, { ...(random.chance(0.5) && { producerId: 7 }), ...options });
}
