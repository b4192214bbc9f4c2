import { InvalidArgumentError } from 'commander';

/** Reads the seeds and counts on the command lines of the simulation, chaos and fuzzing. */
export function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d{1,15}$/.test(text) || Number(text) < least) {
      throw new InvalidArgumentError(`Give a whole number from ${least}.`);
    }
    return Number(text);
  };
}
