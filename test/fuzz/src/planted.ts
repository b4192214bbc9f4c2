// Decoders with faults, most at one input in a hundred, which the harness must catch.
import { TailraceError } from '@tailrace/errors';
import type { Targets } from './target.js';

function planted(fault: () => unknown): Targets[string] {
  return () => ({
    refusals: ['CORRUPT_DATA'],
    generate: (random) => Buffer.of(random.below(100)),
    decode: (input) => input[0] === 0 && fault(),
  });
}

function forever(step: () => unknown): () => never {
  return () => {
    for (const kept = []; ; ) kept.push(step());
  };
}

export const TARGETS: Targets = {
  'an undeclared error': planted(() => {
    throw new TailraceError('INTERNAL', 'Planted.');
  }),
  'an abort': planted(() => process.kill(process.pid, 'SIGKILL')),
  'an endless loop': planted(() => {
    for (;;);
  }),
  'an endless wait': planted(() => new Promise(() => {})),
  'a growing heap': planted(forever(() => new Array(10_000).fill(0.5))),
  'growing buffers': planted(forever(() => Buffer.alloc(2 ** 20, 1))),
  'a huge buffer that is never touched': planted(() => Buffer.allocUnsafe(2 ** 30)),
  'stale samples': () => ({
    refusals: ['CORRUPT_DATA'],
    generate: () => Buffer.of(0),
    decode() {
      throw new TailraceError('CORRUPT_DATA', 'Planted.');
    },
  }),
};
