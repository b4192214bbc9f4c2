import { Blocks } from './blocks.js';
import type { SeededRandom } from './random.js';

export const SECTOR_BYTES = 512;

type Change = { readonly sequence: number; readonly sizeAfter: number } & (
  | { readonly kind: 'write' | 'write-through'; readonly bytes: Buffer; readonly position: number }
  | { readonly kind: 'truncate' | 'allocate' }
);

/** One file: what reads see, what is safe on the disk, and the changes that lead from the second to the first. */
export class Inode {
  cached = new Blocks();
  openViews = 0;
  readonly #durable = new Blocks();
  #unsynced: Change[] = [];
  #changeCount = 0;

  /** A sync covers only the changes made before it began: this many. */
  get changeCount(): number {
    return this.#changeCount;
  }

  /** Keeps `bytes`. */
  write(bytes: Buffer, position: number, kind: 'write' | 'write-through'): void {
    this.cached.write(bytes, position);
    // Behind unsynced changes it waits its turn, or they would later be applied over it.
    if (kind === 'write-through' && this.#unsynced.length === 0) this.#durable.write(bytes, position);
    else this.#unsynced.push({ kind, bytes, position, ...this.#stamp() });
  }

  resize(kind: 'truncate' | 'allocate', sizeBytes: number): void {
    this.cached[kind](sizeBytes);
    this.#unsynced.push({ kind, ...this.#stamp() });
  }

  sync(changeCount: number): void {
    for (const change of this.#unsynced) {
      if (change.sequence < changeCount) this.#persist(change);
    }
    this.#unsynced = this.#unsynced.filter(({ sequence }) => sequence >= changeCount);
  }

  /** As on Linux, the data can still be read, but it never reaches the disk, and the next sync succeeds. */
  failSync(): void {
    this.#unsynced = this.#unsynced.map((change) =>
      change.kind === 'write'
        ? { kind: 'truncate', sequence: change.sequence, sizeAfter: change.sizeAfter }
        : change,
    );
  }

  /** The size is any that the file has had since its last sync, whichever of the writes survive. */
  powerCut(random: SeededRandom): void {
    const changes = this.#unsynced.splice(0);
    const sizesKept = random.pick([0, changes.length, random.below(changes.length + 1)]);
    let sizeBytes = this.#durable.sizeBytes;
    for (const [index, change] of changes.entries()) {
      if (index < sizesKept) sizeBytes = change.sizeAfter;
      if (change.kind === 'write') {
        this.#persistByChance(change.bytes, change.position, random);
      } else if (change.kind === 'write-through') {
        this.#durable.write(change.bytes, change.position);
        sizeBytes = Math.max(sizeBytes, change.position + change.bytes.length);
      } else if (index < sizesKept) {
        this.#persist(change);
      }
    }
    this.#durable.truncate(sizeBytes);
    this.cached = this.#durable.clone();
  }

  #stamp(): { sequence: number; sizeAfter: number } {
    return { sequence: this.#changeCount++, sizeAfter: this.cached.sizeBytes };
  }

  #persist(change: Change): void {
    if ('bytes' in change) this.#durable.write(change.bytes, change.position);
    else this.#durable[change.kind](change.sizeAfter);
  }

  #persistByChance(bytes: Buffer, position: number, random: SeededRandom): void {
    const fate = random.pick(['dropped', 'kept', 'cut short', 'scattered']);
    if (fate === 'dropped') return;
    const end = position + bytes.length;
    const cut = fate === 'cut short' ? position + random.below(bytes.length) : end;
    for (let at = position; at < end; ) {
      const sectorEnd = Math.min(at - (at % SECTOR_BYTES) + SECTOR_BYTES, end);
      if (fate === 'scattered' ? random.chance(0.5) : sectorEnd <= cut) {
        this.#durable.write(bytes.subarray(at - position, sectorEnd - position), at);
      }
      at = sectorEnd;
    }
  }
}
