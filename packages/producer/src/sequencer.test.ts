import { buildBatch, validateBatch } from '@tailrace/records';
import { expect, test } from 'vitest';
import { Sequencer } from './sequencer.js';

function sealed(sequencer, recordCount = 1) {
  const batch = buildBatch([{}]);
  sequencer.seal(batch, recordCount);
  return validateBatch(batch);
}

test('sequences wrap after 2³¹ − 1', () => {
  const sequencer = new Sequencer({ current: 7 });
  sealed(sequencer, 2 ** 31 - 1);
  expect([sealed(sequencer, 3).baseSequence, sealed(sequencer).baseSequence]).toEqual([2 ** 31 - 1, 2]);
});

test('a new producer id is asked for when the epochs run out', () => {
  const slot = { current: 7 };
  const sequencer = new Sequencer(slot);
  sealed(sequencer);
  for (let count = 0; count < 32_767; count++) sequencer.restart();
  expect(sealed(sequencer)).toMatchObject({ producerId: 7, producerEpoch: 32_767, baseSequence: 0 });

  sequencer.restart();
  expect(slot.current).toBeUndefined();
  slot.current = 8;
  expect(sealed(sequencer)).toMatchObject({ producerId: 8, producerEpoch: 0, baseSequence: 0 });
});
