import type { Abort, AbortFile, AbortScan, AbortSummary } from './abort-file.js';
import { partitionPoint } from './log-point.js';
import type { Segment } from './segment.js';

/** A log's aborted transactions whose markers have committed. A compacted segment has neither them nor their records. */
export class AbortIndex {
  /** Oldest first; none is empty. It is replaced and never changed, so a look-up can go on with the one that it has. */
  #files: readonly AbortFile[] = [];
  readonly #scan: AbortScan;

  constructor(scan: AbortScan) {
    this.#scan = scan;
  }

  /** Follows the loss or replacement of segments. */
  reset(segments: readonly Segment[]): void {
    this.#files = segments.filter((segment) => segment.hasAborts).map((segment) => segment.aborts);
  }

  /** `segment` holds the marker. */
  add(abort: Abort, segment: Segment): void {
    if (!segment.hasAborts) this.#files = [...this.#files, segment.aborts];
    segment.aborts.add(abort);
  }

  get unsavedFiles(): AbortFile[] {
    return this.#files.filter((file) => !file.isSaved);
  }

  has(file: AbortFile): boolean {
    return this.#files.includes(file);
  }

  rescan(file: AbortFile): Promise<Abort[]> {
    return file.rescan(this.#scan);
  }

  hasAnyFrom(offset: number): boolean {
    return (this.#files.at(-1)?.summary?.lastMarkerOffset ?? -1) >= offset;
  }

  /**
   * Those with a batch or marker in this range, or on both sides of it, in order of first offset. The range ends by the
   * last stable offset. Throws `CORRUPT_DATA`, or `OFFSET_LOST` if a segment goes meanwhile.
   */
  async overlapping(startOffset: number, endOffset: number): Promise<Abort[]> {
    const files = this.#files;
    const summaryAt = (index: number) => files[index]?.summary as AbortSummary;
    const found: Abort[][] = [];
    const first = partitionPoint(files.length, (index) => summaryAt(index).lastMarkerOffset < startOffset);
    for (let index = first; index < files.length; index++) {
      const { lowestFirstOffset, lastStableOffset } = summaryAt(index);
      if (lowestFirstOffset < endOffset)
        found.push(await (files[index] as AbortFile).overlapping(startOffset, endOffset, this.#scan));
      if (lastStableOffset >= endOffset) break;
    }
    return found.flat().sort((a, b) => a.firstOffset - b.firstOffset);
  }
}
