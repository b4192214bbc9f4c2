import { deferred, sleep } from '@tailrace/platform';
import { SeededRandom } from '@tailrace/platform/simulated';
import { describe, expect, onTestFinished, test } from 'vitest';
import { batchesOf, numbered, simulate } from '../model-broker.fixture.js';
import { Producer } from '../producer.js';
import { SendError } from '../send-error.js';

async function transactional(options = {}) {
  const world = await simulate({ transactionalId: 'id', ...options });
  const { producer, broker, simulation } = world;
  /** Gives the result or the error. */
  const start = (body, more = undefined) => producer.transaction(body, more).catch((error) => error);
  return {
    ...world,
    coordinator: broker.coordinator,
    start,
    attempt: (body, more = undefined) => world.run(start(body, more)),
    pause: (ms) => sleep(simulation.clock, ms),
  };
}

const put = (tx, value, more = {}) => tx.send({ topic: 't', value, ...more });
const writing = (value) => async (tx) => void (await put(tx, value));
const never = () => new Promise(() => {});

/** Collects what would end the application's process. */
function watchUnhandled() {
  const reasons = [];
  const note = (reason) => reasons.push(reason);
  process.on('unhandledRejection', note);
  onTestFinished(() => void process.off('unhandledRejection', note));
  return () => new Promise(setImmediate).then(() => reasons);
}

function offsetsOf(...partitions) {
  const commits = partitions.map((partition) => ({
    topicId: 'a',
    partition,
    grantEpoch: 1,
    position: { offset: 7 },
  }));
  return { group: 'g', request: { group: 'g', memberId: 'm', sequence: 1, partitions: commits } };
}

describe('a commit', () => {
  test('waits for sends that the body did not, and for those that follow from them', async () => {
    const { attempt, broker, coordinator } = await transactional({ lingerMs: 100_000 });
    broker.replyDelayMs = () => 50;
    const result = await attempt(({ send, sendMany }) => {
      void sendMany('t', [{ value: 'a' }]);
      send({ topic: 't', value: 'b' }, () => void send({ topic: 't', value: 'c' }));
      return 'result';
    });
    expect(result).toBe('result');
    expect(broker.committedValues('t')).toEqual(['a', 'b', 'c']);
    expect(coordinator.requests[0]).toMatchObject({ call: 'init', transactionalId: 'id', timeoutMs: 60_000 });
    expect(broker.requests[0]).toMatchObject({ transactionalId: 'id', acks: 'all' });
  });

  test('is followed by a new epoch, in which sequences restart', async () => {
    const { attempt, broker, coordinator } = await transactional();
    for (const _ of numbered(2)) await attempt((tx) => put(tx, 'a').then(() => put(tx, 'b')));
    const numbers = batchesOf(broker).map(
      ({ producerEpoch, baseSequence }) => `${producerEpoch}:${baseSequence}`,
    );
    expect(numbers).toEqual(['0:0', '0:1', '1:0', '1:1']);
    expect(coordinator.requests.map(({ call }) => call)).toEqual(['init', 'end', 'end']);
  });

  test('or an abort of nothing makes no call', async () => {
    const { attempt, coordinator } = await transactional();
    expect(await attempt((tx) => tx.commitOffsets(offsetsOf()).then(() => 1))).toBe(1);
    const thrown = Object.create(null);
    const body = (tx) => {
      void put(tx, 'unsent');
      throw thrown;
    };
    expect(await attempt(body)).toBe(thrown);
    expect(coordinator.requests.map(({ call }) => call)).toEqual(['init']);
  });

  test('rides out retriable failures of every step', async () => {
    const { attempt, broker, coordinator } = await transactional();
    const produceFaults = [{ refuse: 'TRANSACTION_ENDING' }, { hide: 'NOT_LEADER' }];
    broker.fault = () => produceFaults.shift();
    coordinator.fault = () => [{ hide: 'NOT_LEADER' }, undefined][(coordinator.requests.length + 1) % 2];
    expect(await attempt(writing('a'))).toBeUndefined();
    expect(broker.values('t')).toEqual(['a']);
    expect(broker.committedValues('t')).toEqual(['a']);
    expect(coordinator.ends).toEqual(['commit', 'commit']);
  });

  test('keeps its requests, with the id, within maxRequestBytes', async () => {
    const options = { transactionalId: 'é'.repeat(120), maxRequestBytes: 1024, compression: 'none' };
    const { attempt, broker } = await transactional({ ...options, partitions: 4 });
    await attempt((tx) =>
      tx.sendMany(
        't',
        numbered(1000).map((key) => ({ key })),
      ),
    );
    expect(Math.max(...broker.requests.map(({ sizeBytes }) => sizeBytes))).toBeLessThanOrEqual(1024);
    expect(batchesOf(broker).reduce((sum, { recordCount }) => sum + recordCount, 0)).toBe(1000);
  });
});

describe('an abort', () => {
  test('fails what is outstanding, and the next transaction is not disturbed by late replies', async () => {
    const { attempt, broker, coordinator, pause, simulation, start } = await transactional({ batchBytes: 1 });
    broker.replyDelayMs = ([{ producerEpoch }]) => (producerEpoch === 0 ? 300 : 1);
    broker.fault = ({ producerEpoch }) => (producerEpoch === 0 ? { hide: 'DISK_FULL' } : undefined);
    const thrown = new Error('mine');
    let sends = [];
    const aborted = start(async (tx) => {
      sends = numbered(20).map((value) => put(tx, value));
      await pause(50);
      throw thrown;
    });
    const next = start(writing('next'));
    expect(await simulation.run(Promise.all([aborted, next]), 200)).toEqual([thrown, undefined]);
    await attempt((tx) => put(tx, 'before').then(() => pause(500).then(() => put(tx, 'after'))));

    expect(broker.committedValues('t')).toEqual(['next', 'before', 'after']);
    expect(coordinator.ends).toEqual(['abort', 'commit', 'commit']);
    await expect(sends[0]).rejects.toMatchObject({ code: 'TRANSACTION_ABORTED', mayHaveBeenWritten: true });
    await expect(sends[19]).rejects.toMatchObject({ code: 'TRANSACTION_ABORTED', mayHaveBeenWritten: false });
  });

  const FAILURES = {
    INVALID_ARGUMENT: (tx) => put(tx, 5),
    UNKNOWN_TOPIC: (tx) => tx.send({ topic: 'missing' }),
    UNKNOWN_PARTITION: (tx) => put(tx, 'b', { partition: 3 }),
    OFFSET_CONFLICT: (tx) => put(tx, 'b', { expectedOffset: 0 }),
    DISK_FULL: (tx, broker) => {
      broker.fault = () => ({ refuse: 'DISK_FULL' });
      return tx.sendMany('t', [{}]);
    },
    OUT_OF_ORDER_SEQUENCE: (tx, broker) => {
      broker.forgetProducers('t');
      return put(tx, 'b');
    },
    TIMEOUT: (tx, broker) => {
      broker.fault = () => ({ refuse: 'UNAVAILABLE' });
      return put(tx, 'b');
    },
  };
  const HANDLINGS = { awaited: (sent) => sent, caught: (sent) => sent.catch(() => {}), ignored: () => {} };
  test.each(Object.keys(FAILURES).flatMap((code) => Object.keys(HANDLINGS).map((how) => [code, how])))(
    'follows %s from a send that is %s',
    async (code, how) => {
      const { attempt, broker, coordinator } = await transactional({ deliveryTimeoutMs: 2000 });
      const error = await attempt(async (tx) => {
        await put(tx, 'a');
        await HANDLINGS[how](FAILURES[code](tx, broker));
      });
      expect(error).toBeInstanceOf(SendError);
      expect(error.code).toBe(code);
      broker.fault = () => undefined;
      await attempt(writing('next'));
      expect(broker.committedValues('t')).toEqual(['next']);
      expect(coordinator.ends).toEqual(['abort', 'commit']);
    },
  );

  test('follows a call that is refused as a whole, or a full buffer', async () => {
    const { attempt, broker } = await transactional({ bufferBytes: 1024, overflowBytes: 0 });
    const refused = await attempt((tx) => void [put(tx, 'a'), tx.sendMany('t', 'b')]);
    expect(refused).toMatchObject({ code: 'TRANSACTION_ABORTED', cause: { code: 'INVALID_ARGUMENT' } });
    const overflow = (tx) => void [put(tx, 'a'.repeat(2000)), put(tx, 'b')];
    expect(await attempt(async (tx) => overflow(tx))).toMatchObject({ code: 'BUFFER_FULL' });
    expect(broker.committedValues('t')).toEqual([]);
  });

  test('ends a loop of sends, with the first failure and not its consequences', async () => {
    const { attempt, broker } = await transactional();
    broker.fault = () => ({ refuse: 'DISK_FULL' });
    const error = await attempt(async (tx) => {
      for (;;) {
        void put(tx, Buffer.alloc(100_000));
        await tx.ready();
      }
    });
    expect(error).toMatchObject({ code: 'DISK_FULL' });
  });

  test('follows the loss of a topic that the transaction wrote to', async () => {
    const { attempt, broker, pause } = await transactional({ metadataRefreshMs: 100 });
    const error = await attempt(async (tx) => {
      await put(tx, 'a');
      broker.topics.delete('t');
      await pause(1000);
    });
    expect(error).toMatchObject({ code: 'TRANSACTION_ABORTED', cause: { code: 'UNKNOWN_TOPIC' } });
  });

  test('by the signal waits for neither the body nor the coordinator', async () => {
    const { attempt, broker, coordinator, simulation, start } = await transactional();
    coordinator.replyDelayMs = ({ call }) => (call === 'end' ? 5000 : 1);
    const controller = new AbortController();
    const body = (tx) =>
      put(tx, 'a')
        .then(() => controller.abort('enough'))
        .then(never);
    expect(await simulation.run(start(body, { signal: controller.signal }), 1000)).toBe('enough');
    await attempt(writing('next'));
    expect(broker.committedValues('t')).toEqual(['next']);
    expect(coordinator.ends).toEqual(['abort', 'commit']);
  });
});

describe("the coordinator's decision", () => {
  const LEARNED = {
    'the commit': async () => {},
    'an awaited send': (tx) => put(tx, 'b'),
    'an awaited sendMany': (tx) => tx.sendMany('t', [{}]),
    'an ignored send': (tx) => void put(tx, 'b'),
    commitOffsets: (tx) => tx.commitOffsets(offsetsOf(0)),
    'the later of two commitOffsets': (tx) => {
      void tx.commitOffsets(offsetsOf(0));
      return tx.commitOffsets(offsetsOf(1));
    },
    'a send and commitOffsets together': (tx) => {
      void put(tx, 'b');
      return tx.commitOffsets(offsetsOf(0));
    },
  };

  describe.each(Object.keys(LEARNED))('learned from %s', (from) => {
    const struckBy = (strike) => async (tx) => {
      await put(tx, 'a');
      strike();
      await LEARNED[from](tx);
    };

    test.each([
      ['TIMED_OUT', /longer than 60000 ms \(transactionTimeoutMs\)/],
      ['ABORTED_BY_OPERATOR', /by an operator/],
    ])('of %s lets the producer go on', async (outcome, message) => {
      const { attempt, broker, coordinator } = await transactional();
      const error = await attempt(struckBy(() => coordinator.retire(outcome)));
      expect(error).toMatchObject({ code: 'TRANSACTION_ABORTED', message: expect.stringMatching(message) });
      await attempt(writing('next'));
      expect(broker.committedValues('t')).toEqual(['next']);
    });

    test('for another producer is final', async () => {
      const { attempt, coordinator } = await transactional();
      const fenced = { code: 'PRODUCER_FENCED', message: expect.stringContaining('Another producer') };
      expect(await attempt(struckBy(() => coordinator.init({ instance: 'rival' })))).toMatchObject(fenced);
      const { length } = coordinator.requests;
      expect(await attempt(() => 'ran')).toMatchObject(fenced);
      expect(coordinator.requests).toHaveLength(length);
    });
  });

  test('to forget an idle id costs one transaction', async () => {
    const { attempt, broker, coordinator } = await transactional();
    await attempt(writing('a'));
    coordinator.init({ instance: 'nobody' });
    broker.fault = coordinator.fault = () => ({ refuse: 'UNKNOWN_TRANSACTION' });
    expect(await attempt(writing('b'))).toMatchObject({
      code: 'TRANSACTION_ABORTED',
      cause: { code: 'UNKNOWN_TRANSACTION' },
    });
    broker.fault = coordinator.fault = () => undefined;
    await attempt(writing('c'));
    expect(broker.committedValues('t')).toEqual(['a', 'c']);
  });

  test('to refuse a commit is followed by an abort', async () => {
    const { attempt, broker, coordinator } = await transactional();
    const faults = [undefined, { refuse: 'INVALID_TRANSACTION_STATE' }];
    coordinator.fault = () => faults.shift();
    expect(await attempt(writing('a'))).toMatchObject({ code: 'TRANSACTION_ABORTED' });
    await attempt(writing('b'));
    expect(broker.committedValues('t')).toEqual(['b']);
  });
});

describe('a commit whose outcome is unknown', () => {
  const unknown = { code: 'COMMIT_UNKNOWN', message: expect.not.stringMatching(/abort/i) };

  test.each(['hide', 'refuse'])('says so, and is settled before the next body runs (%s)', async (fault) => {
    const { attempt, broker, coordinator } = await transactional({ deliveryTimeoutMs: 2000 });
    coordinator.fault = ({ call }) => (call === 'end' ? { [fault]: 'UNAVAILABLE' } : undefined);
    expect(await attempt(writing('a'))).toMatchObject(unknown);
    expect(await attempt(() => 'ran')).toMatchObject({ code: 'UNAVAILABLE' });
    coordinator.fault = () => undefined;
    expect(await attempt(() => broker.committedValues('t'))).toEqual(['a']);
    await attempt(writing('b'));
    expect(broker.committedValues('t')).toEqual(['a', 'b']);
  });

  test('is not taken for an abort when its retry is fenced', async () => {
    const { attempt, broker, coordinator } = await transactional();
    coordinator.fault = () => {
      if (coordinator.ends.length === 2) coordinator.init({ instance: 'rival' });
      return coordinator.ends.length === 1 ? { hide: 'NOT_LEADER' } : undefined;
    };
    expect(await attempt(writing('a'))).toMatchObject(unknown);
    expect(broker.committedValues('t')).toEqual(['a']);
    expect(await attempt(writing('b'))).toMatchObject({ code: 'PRODUCER_FENCED' });
  });

  test('comes of a signal during the commit', async () => {
    const { attempt, broker, coordinator } = await transactional();
    const controller = new AbortController();
    coordinator.fault = ({ call }) => (call === 'end' ? controller.abort() : undefined);
    expect(await attempt(writing('a'), { signal: controller.signal })).toMatchObject(unknown);
    await attempt(writing('b'));
    expect(broker.committedValues('t')).toEqual(['a', 'b']);
  });
});

describe('offsets', () => {
  test('are stored before the commit, through retriable refusals', async () => {
    const { attempt, coordinator } = await transactional();
    const faults = [undefined, 'UNAVAILABLE'];
    coordinator.offsetFault = () => faults.shift();
    await attempt((tx) => void tx.commitOffsets(offsetsOf(0, 1)));
    const stored = { call: 'offsets', producer: { epoch: 0 }, commit: offsetsOf(0, 1).request };
    expect(coordinator.requests).toMatchObject([{ call: 'init' }, stored, stored, { commit: true }]);
  });

  test('that are refused for one partition abort the transaction', async () => {
    const { attempt, coordinator } = await transactional();
    coordinator.offsetFault = ({ partition }) => (partition === 1 ? 'PARTITION_REVOKED' : undefined);
    const commit = (tx) => tx.commitOffsets(offsetsOf(0, 1));
    expect(await attempt(commit)).toMatchObject({ code: 'PARTITION_REVOKED' });
    expect(await attempt((tx) => void commit(tx))).toMatchObject({
      code: 'TRANSACTION_ABORTED',
      cause: { code: 'PARTITION_REVOKED' },
    });
    expect(coordinator.ends).toEqual(['abort', 'abort']);
    expect(await attempt((tx) => tx.commitOffsets([]))).toMatchObject({ code: 'INVALID_ARGUMENT' });
  });
});

describe('turns', () => {
  test('are taken in order, past a caller that has given up', async () => {
    const { broker, run, start } = await transactional();
    const controller = new AbortController();
    const all = numbered(5).map((value) =>
      start(writing(value), value === '2' ? { signal: controller.signal } : {}),
    );
    controller.abort('gone');
    expect((await run(Promise.all(all)))[2]).toBe('gone');
    expect(broker.committedValues('t')).toEqual(['0', '1', '3', '4']);
  });

  test('do not deadlock on a nested call', async () => {
    const { attempt, broker, producer } = await transactional({ transactionTimeoutMs: 3000 });
    const nested = () => producer.transaction(writing('inner'));
    const message = expect.stringContaining('cannot be nested');
    expect(await attempt(nested)).toMatchObject({ code: 'INVALID_TRANSACTION_STATE', message });
    expect(await attempt((tx) => put(tx, 'a').then(nested))).toMatchObject({ code: 'TIMEOUT', message });
    await attempt(writing('next'));
    expect(broker.committedValues('t')).toEqual(['next']);
  });

  test('are waited for as long as the bodies keep finishing', async () => {
    const { pause, run, start } = await transactional({ transactionTimeoutMs: 3000 });
    const all = numbered(5).map((value) => start(() => pause(2500).then(() => value)));
    expect(await run(Promise.all(all))).toEqual(numbered(5));
  });

  test('keep an old tx out of the next transaction', async () => {
    const { attempt, broker } = await transactional();
    const old = await attempt((tx) => tx);
    const errors = await attempt(async (tx) => {
      await put(tx, 'new');
      const called = new Promise((_, reject) => old.send({ topic: 't' }, reject));
      const calls = [
        put(old, 'old'),
        called,
        old.sendMany('t', [{}]),
        old.ready(),
        old.commitOffsets(offsetsOf(0)),
      ];
      return Promise.all(calls.map((call) => call.catch(({ code }) => code)));
    });
    expect(errors).toEqual(Array(5).fill('INVALID_TRANSACTION_STATE'));
    expect(broker.committedValues('t')).toEqual(['new']);
  });
});

describe('close', () => {
  test('lets the transactions that were asked for finish, and refuses later ones', async () => {
    const { broker, producer, run, start } = await transactional();
    const all = [start(writing('a')), start(writing('b')), producer.close(), start(writing('c'))];
    expect((await run(Promise.all(all)))[3]).toMatchObject({ code: 'CLOSED' });
    expect(broker.committedValues('t')).toEqual(['a', 'b']);
  });

  test('aborts a body that outlasts the timeout, such as one that waits for it', async () => {
    const { attempt, coordinator, producer } = await transactional();
    expect(await attempt((tx) => put(tx, 'a').then(() => producer.close()))).toMatchObject({
      code: 'CLOSED',
    });
    expect(coordinator.ends).toEqual(['abort']);
  });

  test('does not start a body whose coordinator answers after the timeout', async () => {
    const { coordinator, producer, run, start } = await transactional({ transactionTimeoutMs: 1000 });
    coordinator.replyDelayMs = () => 2000;
    const [result] = await run(Promise.all([start(never), producer.close()]));
    expect(result).toMatchObject({ code: 'CLOSED' });
  });

  test('fails them all at its signal', async () => {
    const { broker, producer, run, simulation, start } = await transactional();
    const sent = deferred();
    const all = [
      start((tx) =>
        put(tx, 'a')
          .then(() => sent.resolve())
          .then(never),
      ),
      start(writing('b')),
    ];
    await run(sent.promise);
    const closed = producer.close({ signal: AbortSignal.abort('now') }).catch((error) => error);
    const results = await simulation.run(Promise.all([closed, ...all]), 100);
    expect(results).toMatchObject(['now', { code: 'CLOSED' }, { code: 'CLOSED' }]);
    expect(broker.committedValues('t')).toEqual([]);
  });
});

test('the two kinds of producer refuse what is for the other', async () => {
  const { run, send } = await transactional();
  expect(await run(send('a'))).toMatchObject({
    code: 'INVALID_TRANSACTION_STATE',
    mayHaveBeenWritten: false,
  });
  const { producer } = await simulate();
  await expect(producer.transaction(() => {})).rejects.toThrow('transactionalId');
});

test.each([
  [{ transactionalId: 'id', acks: 'leader' }, "acks must be 'all'"],
  [{ transactionalId: '' }, '1 to 255 bytes'],
  [{ transactionalId: 'é'.repeat(128) }, '1 to 255 bytes'],
  [{ transactionalId: 'id', transactionTimeoutMs: 900_001 }, 'from 1 to 900000'],
  [{ transactionTimeoutMs: 1000 }, 'transactionalId must be'],
])('the options %o are refused', (options, message) => {
  expect(() => new Producer({ brokers: '127.0.0.1:1', ...options })).toThrow(message);
});

test('events tell of each end, and quote nothing', async () => {
  const events = [];
  const note = (fields) => events.push(fields);
  const { attempt } = await transactional({ logger: { debug: note, info: note, warn: note, error: note } });
  await attempt(writing('a'));
  await attempt((tx) => void [put(tx, 'b'), tx.sendMany('t', 'secret')]);
  expect(events.filter(({ event }) => /^(transaction|failure)/.test(event))).toMatchObject([
    { event: 'transaction-committed', transactionalId: 'id' },
    { event: 'transaction-failed', transactionalId: 'id', code: 'TRANSACTION_ABORTED' },
  ]);
  expect(JSON.stringify(events)).not.toContain('secret');
});

test.each([1, 2, 3])('under random faults, each result tells the truth (seed %i)', async (seed) => {
  const options = { seed, partitions: 3, batchBytes: 100, deliveryTimeoutMs: 300 };
  const { attempt, broker, coordinator, pause } = await transactional(options);
  const random = new SeededRandom(seed);
  const below = (count) => Math.floor(random.fraction() * count);
  const retriable = [{ hide: 'NOT_LEADER' }, { refuse: 'UNAVAILABLE' }];
  broker.fault = () => [...retriable, { refuse: 'DISK_FULL' }][below(25)];
  broker.replyDelayMs = coordinator.replyDelayMs = () => below(60);
  coordinator.fault = () => retriable[below(3)];

  const runs = [];
  for (const round of numbered(60)) {
    const values = numbered(1 + below(20)).map((index) => `${round}.${index}`);
    const result = await attempt(async (tx) => {
      for (const value of values) {
        void put(tx, value, { partition: below(3) });
        if (below(4) === 0) await pause(below(30));
      }
      if (below(5) === 0) throw new Error('mine');
      return 'committed';
    });
    runs.push({ values, result });
  }
  const stored = [0, 1, 2].flatMap((partition) => broker.committedValues('t', partition));
  for (const { values, result } of runs) {
    const found = stored.filter((value) => values.includes(value));
    const isCommitted = result.code === 'COMMIT_UNKNOWN' ? found.length > 0 : result === 'committed';
    expect(found.sort()).toEqual(isCommitted ? values.sort() : []);
  }
  expect(stored.length).toBeGreaterThan(100);
});

test('a ready() that nobody awaits is no unhandled rejection', async () => {
  const { attempt } = await transactional();
  const unhandled = watchUnhandled();
  const body = (tx) => {
    void put(tx, 5);
    void tx.ready();
  };
  expect(await attempt(body)).toMatchObject({ code: 'INVALID_ARGUMENT' });
  await attempt(writing('a'));
  expect(await unhandled()).toEqual([]);
});

describe('a transaction that is to come after another', () => {
  test('runs its body while that one commits, and sends nothing until it has', async () => {
    const { producer, broker, coordinator, run } = await transactional();
    broker.replyDelayMs = () => 50;
    const endsAtBody = [];
    const body = (value) => (tx) => {
      endsAtBody.push(coordinator.ends.length);
      void put(tx, value);
      void tx.commitOffsets(offsetsOf(0));
    };
    let last: Promise<void> | undefined;
    for (const value of numbered(4)) last = producer.transaction(body(value), { after: last });
    await run(last);
    expect(endsAtBody).toEqual([0, 0, 1, 2]);
    expect(broker.committedValues('t')).toEqual(numbered(4));
    expect(batchesOf(broker).map(({ producerEpoch }) => producerEpoch)).toEqual([0, 1, 2, 3]);
    const offsets = coordinator.requests.filter(({ call }) => call === 'offsets');
    expect(offsets.map(({ producer }) => producer.epoch)).toEqual([0, 1, 2, 3]);
  });

  test.each([
    ['a throw', () => Promise.reject(new Error('No'))],
    ['a failed send', (tx) => void tx.send({ topic: 'missing', value: 'x' })],
  ])('is aborted, with those behind it, when that one ends in %s', async (_, fail) => {
    const { producer, broker, attempt, run } = await transactional();
    const first = producer.transaction((tx) => put(tx, 'a').then(() => fail(tx)));
    const second = producer.transaction((tx) => void put(tx, 'b'), { after: first });
    // Nobody handles this one's rejection.
    producer.transaction(() => {}, { after: second });
    const cause = await run(first.catch((error) => error));
    expect(await attempt(writing('c'), { after: first })).toMatchObject({
      code: 'TRANSACTION_ABORTED',
      cause,
    });
    await expect(second).rejects.toMatchObject({ code: 'TRANSACTION_ABORTED' });
    await attempt(writing('d'));
    expect([broker.values('t'), broker.committedValues('t')]).toEqual([['a', 'd'], ['d']]);
  });

  test('can fail without harm to that one', async () => {
    const { producer, broker, start, run } = await transactional();
    broker.replyDelayMs = () => 50;
    const thrown = new Error('No');
    const first = producer.transaction((tx) => void put(tx, 'a'));
    const second = start((tx) => Promise.all([put(tx, 'b'), Promise.reject(thrown)]), { after: first });
    const third = start(writing('c'));
    await run(producer.close());
    expect([await first, await second, await third]).toEqual([undefined, thrown, undefined]);
    expect([broker.values('t'), broker.committedValues('t')]).toEqual([
      ['a', 'c'],
      ['a', 'c'],
    ]);
  });

  test.each([
    { awaited: [], unhandledCount: 1 },
    { awaited: [0], unhandledCount: 0 },
    { awaited: [1], unhandledCount: 0 },
    { awaited: [2], unhandledCount: 0 },
  ])('leaves $unhandledCount rejections unhandled if $awaited of a failed chain is awaited', async (row) => {
    const { producer, run, pause } = await transactional();
    const unhandled = watchUnhandled();
    const chain = [producer.transaction(() => pause(50).then(() => Promise.reject(new Error('No'))))];
    for (const value of 'bc') chain.push(producer.transaction(writing(value), { after: chain.at(-1) }));
    await run(Promise.allSettled([...row.awaited.map((index) => chain[index]), pause(500)]));
    expect(await unhandled()).toHaveLength(row.unhandledCount);
  });

  test('does not reject before that one has ended, which a loop is still awaiting', async () => {
    const { producer, broker, run, start } = await transactional();
    broker.replyDelayMs = () => 50;
    const first = producer.transaction((tx) => void put(tx, 'a'));
    const second = start(() => Promise.reject('second'), { after: first });
    expect(await run(Promise.race([first.then(() => 'first'), second]))).toBe('first');
    expect(await run(second)).toBe('second');
  });

  test("must name one of its producer's", async () => {
    const { attempt } = await transactional();
    expect(await attempt(writing('a'), { after: never() })).toMatchObject({ code: 'INVALID_ARGUMENT' });
  });
});
