/** Before each key: a float64 offset and a uint32 length. */
const ENTRY_HEADER_BYTES = 12;
/** A quarter of the memory is slots of four bytes, and at most half of those are used. */
const BYTES_PER_SLOT = 16;

/**
 * The latest offset of each key, in a fixed amount of memory outside the heap. Keys are held and compared whole, so two
 * are never taken for one. The hash is seeded, so that nobody can choose keys that crowd together.
 */
export class KeyMap {
  readonly #seed: number;
  /** The position of an entry plus one, or 0. */
  readonly #slots: Uint32Array;
  #entries: Buffer;
  #numbers: DataView;
  #slotCount = 0;
  #keyCount = 0;
  #usedBytes = 0;

  constructor(memoryBytes: number, seed: number) {
    this.#seed = seed;
    this.#slots = new Uint32Array(Math.floor(memoryBytes / BYTES_PER_SLOT));
    this.#entries = Buffer.allocUnsafeSlow(memoryBytes - this.#slots.byteLength);
    this.#numbers = new DataView(this.#entries.buffer);
  }

  /** Empties the map, before each use. A low `maxKeys` spares it touching most of its memory. */
  reset(maxKeys: number): void {
    this.#slotCount = Math.min(this.#slots.length, 2 * maxKeys + 2);
    this.#slots.fill(0, 0, this.#slotCount);
    this.#keyCount = 0;
    this.#usedBytes = 0;
  }

  /** -1 for a key that is not there. */
  get(key: Buffer): number {
    const entry = this.#slots[this.#slotOf(key)] as number;
    return entry === 0 ? -1 : this.#numbers.getFloat64(entry - 1, true);
  }

  /**
   * Gives what `get` would have, or undefined when there is no room for a new key. An empty map takes a key of any size,
   * so every pass gets somewhere.
   */
  replace(key: Buffer, offset: number): number | undefined {
    const slot = this.#slotOf(key);
    if (this.#slots[slot] === 0 && !this.#insert(key, slot)) return undefined;
    const at = (this.#slots[slot] as number) - 1;
    const previous = this.#numbers.getFloat64(at, true);
    this.#numbers.setFloat64(at, offset, true);
    return previous;
  }

  #insert(key: Buffer, slot: number): boolean {
    const at = this.#usedBytes;
    const end = at + ENTRY_HEADER_BYTES + key.length;
    if (at === 0 && end > this.#entries.length) {
      this.#entries = Buffer.allocUnsafeSlow(end);
      this.#numbers = new DataView(this.#entries.buffer);
    }
    if (end > this.#entries.length || 2 * this.#keyCount >= this.#slotCount) return false;
    this.#numbers.setFloat64(at, -1, true);
    this.#numbers.setUint32(at + 8, key.length, true);
    this.#entries.set(key, at + ENTRY_HEADER_BYTES);
    this.#slots[slot] = at + 1;
    this.#usedBytes = end;
    this.#keyCount++;
    return true;
  }

  /** The slot that holds the key, or the free one where it belongs. */
  #slotOf(key: Buffer): number {
    let hash = this.#seed;
    for (let index = 0; index < key.length; index++) {
      hash = Math.imul(hash ^ (key[index] as number), 0x85ebca6b);
      hash ^= hash >>> 15;
    }
    for (let slot = (hash >>> 1) % this.#slotCount; ; slot = (slot + 1) % this.#slotCount) {
      const entry = this.#slots[slot] as number;
      if (entry === 0 || this.#holds(entry - 1, key)) return slot;
    }
  }

  #holds(at: number, key: Buffer): boolean {
    const entries = this.#entries;
    if (this.#numbers.getUint32(at + 8, true) !== key.length) return false;
    // From the end, since keys tend to share their beginnings.
    let index = key.length - 1;
    while (index >= 0 && entries[at + ENTRY_HEADER_BYTES + index] === key[index]) index--;
    return index < 0;
  }
}
