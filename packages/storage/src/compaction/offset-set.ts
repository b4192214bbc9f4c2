/** Offsets within one range, at a bit each. */
export class OffsetSet {
  readonly #bits: Uint8Array;
  #startOffset = 0;
  #endOffset = 0;

  constructor(memoryBytes: number) {
    this.#bits = new Uint8Array(memoryBytes);
  }

  /** Empties the set, which then covers as much of this range as it has room for. */
  reset(startOffset: number, endOffset: number): void {
    const count = Math.min(Math.max(0, endOffset - startOffset), 8 * this.#bits.length);
    this.#bits.fill(0, 0, Math.ceil(count / 8));
    this.#startOffset = startOffset;
    this.#endOffset = startOffset + count;
  }

  covers(offset: number): boolean {
    return offset >= this.#startOffset && offset < this.#endOffset;
  }

  /** Does nothing with an offset that it does not cover. */
  add(offset: number): void {
    if (!this.covers(offset)) return;
    const index = offset - this.#startOffset;
    this.#bits[index >>> 3] = (this.#bits[index >>> 3] as number) | (1 << (index & 7));
  }

  has(offset: number): boolean {
    const index = offset - this.#startOffset;
    return this.covers(offset) && ((this.#bits[index >>> 3] as number) & (1 << (index & 7))) !== 0;
  }

  hasAll(startOffset: number, endOffset: number): boolean {
    let offset = startOffset;
    while (offset < endOffset && this.has(offset)) offset++;
    return offset === endOffset;
  }
}
