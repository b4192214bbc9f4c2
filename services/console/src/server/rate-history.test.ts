import { expect, test } from 'vitest';
import { RateHistory } from './rate-history.js';

const START_MS = 1e12;

/** Partition N is led by broker N + 1. A null end is a leader that did not answer. */
function topic(name, ends, id = name) {
  return {
    topic: { name, id, partitions: ends.map((_, partition) => ({ brokerId: partition + 1 })) },
    outcomes: ends.map((endOffset) => (endOffset === null ? new Error() : { startOffset: 0, endOffset })),
  };
}

function historyOf(...readings) {
  const history = new RateHistory();
  for (const [seconds, ...topics] of readings) history.add(START_MS + seconds * 1000, topics);
  return history;
}

test('growth is counted by second, broker and topic', () => {
  const history = historyOf(
    [0, topic('a', [100, 100]), topic('b', [5])],
    [2, topic('a', [120, 160]), topic('b', [7])],
  );
  expect(history.total()).toEqual([null, 41]);
  expect(history.byBroker()).toEqual([
    { id: 1, values: [null, 11] },
    { id: 2, values: [null, 30] },
  ]);
  expect(history.ofTopic('b')).toEqual([null, 1]);
  expect(history.topics[0]).toEqual({ name: 'a', recordCount: 280, perSecond: 40 });
});

test('a leader that returns, and a topic that is made again, give no spike', () => {
  const history = historyOf(
    [0, topic('a', [1000])],
    [1, topic('a', [null])],
    [2, topic('a', [1000])],
    [3, topic('a', [9000], 'another')],
  );
  expect(history.total()).toEqual([null, 0, 0, 0]);
});

test('a time when nobody looked is a gap, and old points go', () => {
  const history = historyOf([0, topic('a', [0])], [200, topic('a', [900])], [201, topic('a', [903])]);
  expect(history.total()).toEqual([null, null, 3]);
  history.add(START_MS + 500_500, []);
  expect(history.timesMs).toEqual([START_MS + 201_000, START_MS + 500_500]);
});

test('of very many busy topics, the quietest are unknown and not idle', () => {
  const reading = (factor) =>
    Array.from({ length: 300 }, (_, index) => topic(`t${index + 1}`, [(index + 1) * factor]));
  const history = historyOf([0, ...reading(0)], [1, ...reading(1)]);
  expect([history.ofTopic('t300')[1], history.ofTopic('t1')[1], history.total()[1]]).toEqual([
    300,
    null,
    45_150,
  ]);
});
