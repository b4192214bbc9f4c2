import type { ErrorCode } from '@tailrace/errors';
import type { SeededRandom } from '@tailrace/platform/simulated';

/** A decoder and a source of inputs for it. Both take every choice from `random`, which is new for each input. */
export interface Target {
  /** The errors that the decoder declares. Any other is a finding. */
  readonly refusals: readonly ErrorCode[];
  generate(random: SeededRandom): Buffer;
  /** It may return a promise. */
  decode(input: Buffer, random: SeededRandom): unknown;
}

/** What a module of targets exports as `TARGETS`. Each builds its valid inputs from `random`. */
export type Targets = Readonly<Record<string, (random: SeededRandom) => Target | Promise<Target>>>;

export interface Job {
  /** The URL of a module of targets. */
  readonly module: string;
  readonly target: string;
  readonly seed: number;
  readonly firstIndex: number;
  readonly count: number;
  readonly caps: Caps;
}

export interface Caps {
  readonly heapMib: number;
  /** For buffers, touched or not, and also for all that is resident. */
  readonly memoryMib: number;
  /** Of processor time, so that a busy machine raises no false alarm. */
  readonly inputMs: number;
}

export const CAPS: Caps = { heapMib: 128, memoryMib: 512, inputMs: 1000 };

export interface Tally {
  readonly accepted: number;
  readonly refused: number;
  readonly processorMs: number;
}
