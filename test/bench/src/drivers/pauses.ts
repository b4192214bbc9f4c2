/** The longest time that any one partition went without an acknowledgement. */
export class Pauses {
  readonly #lastMs: Float64Array;
  #longestMs = 0;

  constructor(partitions: number, startMs: number) {
    this.#lastMs = new Float64Array(partitions).fill(startMs);
  }

  get longestSeconds(): number {
    return this.#longestMs / 1000;
  }

  acknowledged(partition: number, nowMs: number): void {
    this.#longestMs = Math.max(this.#longestMs, nowMs - (this.#lastMs[partition] as number));
    this.#lastMs[partition] = nowMs;
  }
}
