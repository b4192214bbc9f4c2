import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { textRecords, withHeaders } from './generate.js';
import { fromLines, toLines } from './lines.js';
import { readPayloadFile, writePayloadFile } from './payload-file.js';

test('a payload file holds records with and without headers', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'payload-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const records = [...withHeaders(textRecords(2, 10)), ...textRecords(2, 30)];
  await writePayloadFile(join(folder, 'file'), records);
  expect(await readPayloadFile(join(folder, 'file'))).toEqual(records);
});

test('lines give their records back wherever a pipe cuts them', () => {
  const records = textRecords(3, 10);
  const lines = toLines(records);
  for (let cut = 0; cut <= lines.length; cut++) {
    expect([...fromLines([lines.subarray(0, cut), lines.subarray(cut)])]).toEqual(records);
  }
});
