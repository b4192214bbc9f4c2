import type { PayloadRecord } from '../payloads/payload-file.js';
import { type Input, secondsSince } from './commands.js';

const MAX_STEP_RECORDS = 1024;
const MAX_STEP_BYTES = 2 ** 20;

/** A step is what a driver sends between two looks at the clock and at its producer's room. */
export function stepsOf(payload: readonly PayloadRecord[]): PayloadRecord[][] {
  const valueBytes = payload[0]?.value.length ?? 1;
  const size = Math.min(MAX_STEP_RECORDS, Math.ceil(MAX_STEP_BYTES / valueBytes));
  return Array.from({ length: Math.ceil(payload.length / size) }, (_, index) =>
    payload.slice(index * size, (index + 1) * size),
  );
}

/** Goes round steps of `length` records. Each turn starts where the last one ended. */
export class Circle<Step extends { readonly length: number }> {
  #taken = 0;

  constructor(private readonly steps: readonly Step[]) {}

  *until({ minRecords, minSeconds }: Input<'produce'>): Iterable<Step> {
    const startMs = performance.now();
    for (let records = 0; records < minRecords || secondsSince(startMs) < minSeconds; ) {
      const step = this.steps[this.#taken++ % this.steps.length] as Step;
      records += step.length;
      yield step;
    }
  }
}
