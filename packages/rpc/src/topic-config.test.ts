import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TOPIC_SETTINGS } from './setting-table.js';
import { checkTopicConfig } from './topic-config.js';
import { checkPartitionCount, checkTopicName, MAX_PARTITIONS } from './topic-rules.js';
import { DEFAULT_TOPIC_CONFIG, minInSyncOf, topicSettings } from './topic-settings.js';

const invalid = (message) =>
  expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(message) });

test.each([
  ['retention.ms', '7d', '604800000'],
  ['retention.ms', '1.5h', '5400000'],
  ['retention.ms', ' 250 ', '250'],
  ['retention.ms', '-1', '-1'],
  ['retention.bytes', '64MiB', '67108864'],
  ['retention.bytes', '64 mb', '64000000'],
  ['retention.bytes', '-1', '-1'],
  ['segment.bytes', '1KiB', '1024'],
  ['segment.bytes', '1GiB', '1073741824'],
  ['max.message.bytes', '32MiB', '33554432'],
  ['cleanup.policy', 'delete', 'delete'],
  ['cleanup.policy', 'compact', 'compact'],
  ['cleanup.policy', 'delete, compact', 'compact,delete'],
  ['min.cleanable.dirty.ratio', '.25', '0.25'],
  ['min.insync.replicas', ' 2', '2'],
  ['retention.ms', ' 9223372036854775807', '9223372036854775807'],
  ['min.compaction.lag.ms', '9223372036854775000', '9223372036854775000'],
  ['message.timestamp.type', 'CreateTime ', 'CreateTime'],
  ['unclean.leader.election.enable', 'FALSE', 'false'],
  ['flush.messages', '9223372036854775807', '9223372036854775807'],
  ['preallocate', 'True', 'true'],
])('%s=%s is stored as %s', (name, text, stored) => {
  expect(checkTopicConfig({ [name]: text })).toEqual({ [name]: stored });
});

test.each([
  ['retention.ms', '', 'not a duration'],
  ['retention.ms', '64MiB', 'not a duration'],
  ['retention.ms', '-2', '-1 for no limit'],
  ['retention.ms', '9'.repeat(20), 'not a duration'],
  ['retention.bytes', '12abc', 'not a size'],
  ['retention.bytes', '7d', 'not a size'],
  ['segment.ms', '0', 'out of range'],
  ['segment.bytes', '1023', '1KiB to 1GiB'],
  ['segment.bytes', '1073741825', '1KiB to 1GiB'],
  ['max.message.bytes', '33554433', '32MiB'],
  ['cleanup.policy', 'compacted', 'not a policy'],
  ['cleanup.policy', ',', 'not a policy'],
  ['delete.retention.ms', '-1', '0 or more'],
  ['min.cleanable.dirty.ratio', '1.1', 'from 0 to 1'],
  ['min.cleanable.dirty.ratio', '', 'from 0 to 1'],
  ['min.insync.replicas', '0', 'a whole number from 1'],
  ['min.insync.replicas', '1.5', 'a whole number from 1'],
  ['min.insync.replicas', 'two', 'a whole number from 1'],
  ['retension.ms', '1d', 'Did you mean "retention.ms"?'],
  ['retention.ms', '9223372036854775808', 'not a duration'],
  ['unclean.leader.election.enable', 'true', 'Give "false"'],
  ['message.timestamp.after.max.ms', '3600000', 'is not supported'],
  ['flush.messages', '0', 'out of range'],
  ['preallocate', 'yes', 'neither true nor false'],
  ['constructor', '1', 'not a topic setting'],
])('%s=%s is refused', (name, text, message) => {
  expect(() => checkTopicConfig({ [name]: text })).toThrow(invalid(message));
});

test('the defaults pass their own checks, and checked values reach the settings', () => {
  expect(checkTopicConfig(DEFAULT_TOPIC_CONFIG)).toEqual(DEFAULT_TOPIC_CONFIG);
  expect(topicSettings(checkTopicConfig({ 'retention.ms': '1s' }))).toMatchObject({
    retentionMs: 1000,
    retentionBytes: Infinity,
  });
});

test.each([
  { policy: 'delete', retentionMs: 5, compacts: false },
  { policy: 'compact', retentionMs: Infinity, compacts: true },
  { policy: 'compact,delete', retentionMs: 5, compacts: true },
])('under cleanup.policy=$policy, retention is $retentionMs', ({ policy, retentionMs, compacts }) => {
  const settings = topicSettings({ 'cleanup.policy': policy, 'retention.ms': '5' });
  expect([settings.retentionMs, settings.compaction !== undefined]).toEqual([retentionMs, compacts]);
});

test('the docs list every setting under its effect', () => {
  const docs = readFileSync(new URL('../../../docs/configuration.md', import.meta.url), 'utf8');
  const tables = docs
    .trimEnd()
    .split('\n\n')
    .filter((block) => block.startsWith('| Setting'));
  const listed = ['applied', 'fixed', 'inert'].flatMap((effect, index) =>
    tables[index]
      .split('\n')
      .flatMap((row) => Array.from(row.split('|')[1].matchAll(/`(.+?)`/g), ([, name]) => [name, effect])),
  );
  expect(listed.sort()).toEqual(Array.from(TOPIC_SETTINGS, ([name, { effect }]) => [name, effect]).sort());
});

test('a huge value gives a short message', () => {
  expect(() => checkTopicConfig({ 'segment.bytes': `${'1'.repeat(1e6)}x` })).toThrow(/^.{1,400}$/);
});

test.each(['a', 'A.b_c-9', '...', 'x'.repeat(249)])('%s is a topic name', (name) => {
  expect(() => checkTopicName(name)).not.toThrow();
});

test.each(['', '.', '..', 'a/b', 'a b', 'a\n', 'é', 'x'.repeat(250)])('%j is not a topic name', (name) => {
  expect(() => checkTopicName(name)).toThrow(invalid(`${JSON.stringify(name)} is not a topic name`));
});

test.each([0, -1, 1.5, MAX_PARTITIONS + 1])('a topic cannot have %d partitions', (count) => {
  expect(() => checkPartitionCount(count)).toThrow(invalid(`1 to ${MAX_PARTITIONS}`));
});

test.each([
  { config: {}, expected: [1, 1, 2, 2] },
  { config: { 'min.insync.replicas': '1' }, expected: [1, 1, 1, 1] },
  { config: { 'min.insync.replicas': '3' }, expected: [1, 2, 3, 3] },
])('with $config, 1 to 4 replicas have minimums of $expected', ({ config, expected }) => {
  expect([1, 2, 3, 4].map((count) => minInSyncOf(config, count))).toEqual(expected);
});
