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

test.each([
  [
    { auth: 'ann:s3cret' },
    'auth must be { user, password } or { user, passwordFile }; got a value of type string.',
  ],
  [{ auth: { username: 'ann', password: 's3cret' } }, 'auth has no option "username".'],
  [{ auth: { user: 'ann', password: ['s3cret'] } }, 'The auth option password must be a non-empty string'],
  [{ auth: { user: 'ann' } }, 'either password or passwordFile'],
  [{ auth: { user: 'ann', password: 's3cret', passwordFile: 'f' } }, 'either password or passwordFile'],
  [{ auth: { user: 'ann', passwordFile: 's3cret' } }, 'passwordFile cannot be read: ENOENT'],
  [{ auth: { user: 'ann', password: 's3cret', mechanism: 'PLAIN' } }, 'needs the tls option'],
  [{ auth: { user: 'ann', password: 's3cret', mechanism: 'plain' } }, "or 'PLAIN'; got 'plain'."],
  [{ tls: 's3cret' }, 'tls must be true, or an object'],
  [{ tls: { key: ['s3cret'] } }, 'The tls option key must be PEM text'],
  [{ tls: { rejectUnauthorized: false } }, 'tls has no option "rejectUnauthorized".'],
  [{ clientId: 'é'.repeat(128) }, 'a string of 1 to 255 bytes'],
])('%j is refused without quoting a secret', (options, says) => {
  const refusal = () => settingsOf({ brokers: 'a:1', ...options });
  expect(refusal).toThrow(says);
  expect(refusal).not.toThrow('s3cret');
});
