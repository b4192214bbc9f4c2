import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { Lab, type Running } from '../../bench/src/harness/lab.js';

export type { Lab, Running };

/** A scratch folder and the processes that work in it, all gone once it is disposed of. */
export function openLab(parentFolder = tmpdir()): Promise<Lab> {
  return Lab.open(parentFolder, new AbortController().signal);
}

/** Gives the lab to what `start` returns. Closing that fails, with its last output, if a program ended by itself. */
export async function inOwnLab<Started>(start: (lab: Lab) => Promise<Started>) {
  const lab = await openLab();
  const dispose = () => lab[Symbol.asyncDispose]();
  const close = () => lab.wait('its programs', Promise.resolve()).finally(dispose);
  try {
    return { ...(await start(lab)), close, [Symbol.asyncDispose]: close };
  } catch (error) {
    await dispose();
    throw error;
  }
}

/** Resolves at the first line that holds the text. Wait for it with `lab.wait`, which fails if the program ends. */
export function printed(output: Readable, text: string): Promise<void> {
  return new Promise((resolve) => {
    createInterface({ input: output }).on('line', (line) => line.includes(text) && resolve());
  });
}
