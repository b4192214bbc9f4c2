import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { setImmediate as turn } from 'node:timers/promises';
import { TailraceError } from '@tailrace/errors';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Diagnostics, failureFields } from './diagnostics.js';

const EVENT = { name: 'thing', level: 'warn', message: 'A thing.' };

function listen() {
  const listener = vi.fn();
  subscribe('tailrace:producer:thing', listener);
  onTestFinished(() => void unsubscribe('tailrace:producer:thing', listener));
  return listener;
}

test('an event is not built while nobody listens at its level', () => {
  const describe = vi.fn();
  new Diagnostics('producer', undefined).report(EVENT, describe);
  new Diagnostics('producer', { isLevelEnabled: (level) => level === 'error' }).report(EVENT, describe);
  expect(describe).not.toHaveBeenCalled();
});

test('the channel and the logger get the same fields, after the report has returned', async () => {
  const [listener, warn] = [listen(), vi.fn()];
  new Diagnostics('producer', { warn }).report(EVENT, () => ({ count: 1 }));
  expect(listener).not.toHaveBeenCalled();
  await turn();
  const fields = { client: expect.stringMatching(/^producer-\d+$/), event: 'thing', count: 1 };
  expect(listener.mock.calls).toEqual([[fields, 'tailrace:producer:thing']]);
  expect(warn.mock.calls).toEqual([[fields, 'A thing.']]);
});

test('a logger that throws or rejects harms nothing', async () => {
  const listener = listen();
  const fail = () => {
    throw new Error('broken');
  };
  for (const logger of [{ warn: fail }, { warn: async () => fail() }, { isLevelEnabled: fail }]) {
    new Diagnostics('producer', logger).report(EVENT, () => ({}));
  }
  await turn();
  expect(listener).toHaveBeenCalledTimes(3);
});

test('a message that could quote a record is left out', () => {
  expect(failureFields(new TailraceError('TIMEOUT', 'Slow.'))).toEqual({ code: 'TIMEOUT', reason: 'Slow.' });
  expect(failureFields(new TailraceError('UNDECODABLE_RECORD', 'secret'))).toEqual({
    code: 'UNDECODABLE_RECORD',
  });
  expect(failureFields(new Error('secret'))).toEqual({});
});
