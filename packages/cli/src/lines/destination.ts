import type { Slice } from './record-reader.js';

/** Where lines go, and how many have been acknowledged there. */
export class Destination {
  recordCount = 0;
  sizeBytes = 0;

  constructor(
    readonly topic: string,
    /** For the records that name none. */
    readonly partition?: number,
  ) {}

  count({ lineNumbers, sizeBytes }: Pick<Slice, 'lineNumbers' | 'sizeBytes'>): void {
    this.recordCount += lineNumbers.length;
    this.sizeBytes += sizeBytes;
  }
}
