import { expect, test } from 'vitest';
import { checkOptions } from './check-options.js';
import { CLIENT_RULES, clientSettings } from './client-options.js';

function settingsOf(options) {
  checkOptions('Client', options, CLIENT_RULES);
  return clientSettings(options);
}

test.each([['a:1, [::1]:2'], [['a:1', '[::1]:2']], [['a:1,[::1]:2']]])(
  'brokers can be given as %j',
  (brokers) => {
    expect(settingsOf({ brokers, connectTimeoutMs: undefined })).toMatchObject({
      brokers: ['a:1', '[::1]:2'],
      connectTimeoutMs: 3000,
    });
  },
);

test.each([
  [undefined, 'The options of Client must be an object; got undefined.'],
  [{}, 'The Client option brokers must be one or more addresses'],
  [{ brokers: [] }, 'got [].'],
  [{ brokers: 'localhost' }, '"localhost" is not an address'],
  [{ broker: 'a:1' }, 'Client has no option "broker". Did you mean "brokers"?'],
  [{ brokers: 'a:1', toString: 1 }, 'Client has no option "toString".'],
  [
    { brokers: 'a:1', requestTimeoutMs: '5' },
    "requestTimeoutMs must be a whole number from 1 to 2147483647; got '5'.",
  ],
  [{ brokers: 'a:1', requestTimeoutMs: Number.NaN }, 'got NaN.'],
])('%j is refused', (options, says) => {
  expect(() => settingsOf(options)).toThrow(
    expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(says) }),
  );
});
