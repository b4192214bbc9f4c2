import { readSync, writeSync } from 'node:fs';

/** The index of the input being decoded is kept in a file, which outlives a process that a native library aborts. */
export const PROGRESS_DESCRIPTOR = 3;

const slot = new Float64Array(1);

export function writeProgress(index: number): void {
  slot[0] = index;
  writeSync(PROGRESS_DESCRIPTOR, slot, 0, slot.byteLength, 0);
}

/** Undefined before the first input. */
export function readProgress(descriptor: number): number | undefined {
  return readSync(descriptor, slot, 0, slot.byteLength, 0) > 0 ? slot[0] : undefined;
}

export function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
