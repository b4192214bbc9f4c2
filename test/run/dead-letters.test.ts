import { randomBytes } from 'node:crypto';
import { serdes } from '@tailrace/serde';
import { expect, test, vi } from 'vitest';
import { fail, keyed, notesOf, startWorld } from './world.fixture.js';

const { admin, scene } = await startWorld();
const ONCE = { retries: 0, untilEnd: true };

test('a letter keeps the original, and says where it is from and why', async () => {
  const headers = [
    { key: 'a', value: Buffer.from([255]) },
    { key: 'a', value: null },
  ];
  const originals = [
    { key: Buffer.from([0, 254]), value: null, timestamp: 1234 },
    { key: null, value: Buffer.alloc(0), timestamp: 0 },
  ];
  const { member, topic, deadLetterTopic, letters, leftOver } = await scene(
    originals.map((record) => ({ ...record, headers })),
  );
  const consumer = member();
  await consumer.run(fail, { retries: 2, backoffMs: 1, deadLetterTopic, untilEnd: true });
  await consumer.close();

  const written = await letters();
  expect(written).toMatchObject(originals);
  expect(written[1].headers.slice(0, 2)).toEqual(headers);
  const notes = { topic, partition: '0', offset: '1', group: topic, attempts: '3', error: 'Error: boom' };
  expect(notesOf(written[1])).toEqual(notes);
  expect(await leftOver()).toEqual([]);
});

test('an undecodable record stops the run, or becomes a letter without retries', async () => {
  const { member, deadLetterTopic, letters } = await scene([{ value: '1' }, { value: '{' }, { value: '3' }]);
  const consumer = member({ serde: { value: serdes.json() } });
  const values = [];
  const run = (options) => consumer.run(({ value }) => values.push(value), { untilEnd: true, ...options });
  await expect(run()).rejects.toMatchObject({ code: 'UNDECODABLE_RECORD', offset: 1 });
  await run({ deadLetterTopic });
  expect(values).toEqual([1, 3]);
  const [letter] = await letters();
  expect([String(letter.value), notesOf(letter).attempts]).toEqual(['{', '1']);
});

test('the topic is checked before any record is handled, and never created', async () => {
  const deadConfig = { 'cleanup.policy': 'compact,delete' };
  const { member, topic, deadLetterTopic } = await scene(keyed(1), { deadConfig });
  const handler = vi.fn();
  const run = (name, options) => member(options).run(handler, { deadLetterTopic: name });
  await expect(run('missing')).rejects.toMatchObject({ code: 'UNKNOWN_TOPIC' });
  await expect(admin.describeTopic('missing')).rejects.toMatchObject({ code: 'UNKNOWN_TOPIC' });
  await expect(run(deadLetterTopic)).rejects.toThrow(/is compacted/);
  await expect(run(topic)).rejects.toThrow(/reads/);
  await expect(run(deadLetterTopic, { topics: [new RegExp(`^${topic}.*`)] })).rejects.toThrow(/reads/);
  expect(handler).not.toHaveBeenCalled();
});

test('a letter that cannot be written stops the run with both errors', async () => {
  const { member, deadLetterTopic, leftOver } = await scene(keyed(3));
  const consumer = member();
  const handler = ({ offset }) => offset === 1 && admin.deleteTopic(deadLetterTopic).then(fail);
  await expect(consumer.run(handler, { ...ONCE, deadLetterTopic })).rejects.toMatchObject({
    code: 'DEAD_LETTER_FAILED',
    offset: 1,
    cause: { message: 'boom' },
    sendError: { code: 'UNKNOWN_TOPIC' },
  });
  await consumer.close();
  expect(await leftOver()).toEqual([1, 2]);
});

test("a record at its topic's limit becomes a letter, if need be without the error's text", async () => {
  const limitBytes = 3 * 2 ** 20;
  const value = randomBytes(limitBytes - 80);
  const { member, deadLetterTopic, letters } = await scene([{ value }], {
    config: { 'max.message.bytes': String(limitBytes) },
    deadConfig: { 'max.message.bytes': String(limitBytes + 1024) },
  });
  await member().run(() => Promise.reject('x'.repeat(5000)), { ...ONCE, deadLetterTopic });
  const [letter] = await letters();
  expect(letter.value.equals(value)).toBe(true);
  expect(notesOf(letter)).toMatchObject({ offset: '0', error: '' });
});

test('an outage under high concurrency stops the run, and skips nothing', async () => {
  const records = keyed(2000).map(({ value }) => ({ key: value, value }));
  const { member, deadLetterTopic, letters, leftOver } = await scene(records);
  const consumer = member();
  const running = consumer.run(fail, { ...ONCE, concurrency: 500, deadLetterTopic });
  await expect(running).rejects.toMatchObject({ code: 'TOO_MANY_DEAD_LETTERS', cause: { message: 'boom' } });
  await consumer.close();
  const lettered = (await letters()).map((letter) => Number(notesOf(letter).offset));
  expect(lettered).toHaveLength(100);
  expect(new Set([...lettered, ...(await leftOver())]).size).toBe(2000);
});
