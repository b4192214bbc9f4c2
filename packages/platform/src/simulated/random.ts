import { createHash } from 'node:crypto';
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator';
import type { Random } from '../random.js';

export class SeededRandom implements Random {
  readonly #generator: RandomGenerator;

  constructor(seed: number | string) {
    // Hashed, since the generator starts alike for seeds that are alike.
    const state = createHash('sha256').update(String(seed)).digest();
    this.#generator = xoroshiro128plusFromState([0, 4, 8, 12].map((at) => state.readInt32LE(at)));
  }

  fraction(): number {
    return (this.#generator.next() >>> 0) / 2 ** 32;
  }

  bytes(count: number): Buffer {
    const bytes = Buffer.allocUnsafe(count);
    for (let at = 0; at < count; at++) bytes[at] = this.#generator.next() >>> 24;
    return bytes;
  }

  /** A whole number from 0 up to, and not including, `end`. */
  below(end: number): number {
    return Math.floor(this.fraction() * end);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }

  /** Around `typicalMs`, and now and then many times that. */
  latencyMs(typicalMs: number): number {
    return typicalMs * (0.1 + 1.8 * this.fraction()) * (this.chance(0.02) ? 20 : 1);
  }
}
