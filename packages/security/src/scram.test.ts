import { pbkdf2Sync } from 'node:crypto';
import { nodeRandom as random } from '@tailrace/platform/node';
import { describe, expect, test } from 'vitest';
import { SCRAM_MECHANISMS } from './mechanisms.js';
import { credentialFromSalted, decoyCredential, deriveCredential, verifyPassword } from './passwords.js';
import { ScramClient } from './scram-client.js';
import { decodePlain, ScramServer } from './scram-server.js';

const { 'SCRAM-SHA-256': SHA_256, 'SCRAM-SHA-512': SHA_512 } = SCRAM_MECHANISMS;
const LOGIN = { user: 'user', password: 'pencil' };

describe('the example of RFC 7677', () => {
  const [CLIENT_NONCE, SERVER_NONCE] = ['rOprNGfwEbeRWgbNEkqO', '%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0'];
  const NONCE = CLIENT_NONCE + SERVER_NONCE;
  const FIRST = `n,,n=user,r=${CLIENT_NONCE}`;
  const CHALLENGE = `r=${NONCE},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096`;
  const PROOF = `c=biws,r=${NONCE},p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=`;
  const VERIFIER = 'v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=';
  const salt = Buffer.from('W22ZaJ0SNY7soEsUEjb6gQ==', 'base64');
  const saltedPassword = pbkdf2Sync('pencil', salt, 4096, 32, 'sha256');
  const credential = credentialFromSalted({ mechanism: SHA_256, iterations: 4096, salt, saltedPassword });
  const serve = (first = FIRST, nonce = SERVER_NONCE) => new ScramServer(first, nonce, () => credential);

  async function signInTo(...answers) {
    const sent = [];
    await new ScramClient(SHA_256).signIn(LOGIN, CLIENT_NONCE, async (text) => answers[sent.push(text) - 1]);
    return sent;
  }

  test('is what both sides say', async () => {
    expect(await signInTo(CHALLENGE, VERIFIER)).toEqual([FIRST, PROOF]);
    expect([serve().challenge, serve().finish(PROOF)]).toEqual([CHALLENGE, VERIFIER]);
  });

  test.each([
    [CHALLENGE.replace('4096', '1'), VERIFIER, 'asked for 1 iterations'],
    [CHALLENGE.replace('4096', '4000000000'), VERIFIER, 'asked for 4000000000 iterations'],
    [CHALLENGE.replace('rOpr', 'else'), VERIFIER, 'not valid'],
    [CHALLENGE.replace(SERVER_NONCE, ''), VERIFIER, 'not valid'],
    [CHALLENGE, VERIFIER.replace('6rr', '7rr'), 'impostor'],
    [CHALLENGE, '', 'impostor'],
  ])('is refused by the client as %s then %s', async (challenge, verifier, reason) => {
    await expect(signInTo(challenge, verifier)).rejects.toThrow(reason);
  });

  test('is refused by the server when repeated or altered', () => {
    expect(() => serve(FIRST, 'fresh').finish(PROOF)).toThrow('not valid');
    expect(() => serve(FIRST.replace('n,,', 'y,,')).finish(PROOF)).toThrow('not valid');
    expect(() => serve(FIRST.replace('n,,', 'n,a=root,'))).toThrow('act as another');
    expect(() => serve(FIRST.replace('n,,', 'p=tls-unique,,'))).toThrow('not valid');
    expect(() => serve(FIRST.replace('n,,', 'n,,m=must,'))).toThrow('not valid');
    expect(serve().finish(PROOF.replace('dHz', 'eHz'))).toBeUndefined();
    expect(serve().finish(PROOF.replace(/p=.*/, 'p=='))).toBeUndefined();
  });
});

test.each([SHA_256, SHA_512])(
  'a derived credential of mechanism %i takes its password only',
  async (mechanism) => {
    const credential = await deriveCredential('pässword', mechanism, { random });
    const client = new ScramClient(mechanism);
    const signIn = (password) => {
      let server: ScramServer | undefined;
      return client.signIn({ user: 'a,b=2C', password }, 'one', async (message) => {
        if (server) return server.finish(message) ?? '';
        server = new ScramServer(message, 'two', (name) => name === 'a,b=2C' && credential);
        return server.challenge;
      });
    };
    await signIn('pässword');
    await expect(signIn('password')).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' });

    const user = { credentials: [credential] };
    const tries = ['wrong', 'pässword', 'pässword', 'pässword\0', ''];
    const outcomes = await Promise.all(tries.map((password) => verifyPassword(user, password)));
    expect(outcomes).toEqual([false, true, true, false, false]);
    expect(await verifyPassword(undefined, 'pässword')).toBe(false);
    expect(await verifyPassword({ credentials: [] }, '')).toBe(false);
  },
);

test('a flood of wrong passwords is cut short, and does not hold up one that has matched', async () => {
  const user = { credentials: [await deriveCredential('right', SHA_256, { random })] };
  await verifyPassword(user, 'right');
  const cheap = { credentials: [{ ...user.credentials[0], iterations: 1 }] };
  const flood = Array.from({ length: 300 }, () => verifyPassword(cheap, 'wrong').catch(({ code }) => code));
  expect(await Promise.race([verifyPassword(user, 'right'), flood[0]])).toBe(true);
  expect(await Promise.all(flood)).toEqual([...Array(256).fill(false), ...Array(44).fill('OVERLOADED')]);
  expect(await verifyPassword(user, 'wrong')).toBe(false);
});

test('a decoy has a steady salt of the usual form', async () => {
  const saltOf = (secret, name) => decoyCredential(secret, name, SHA_256).salt.toString();
  const real = (await deriveCredential('x', SHA_256, { random })).salt.toString();
  for (const salt of [real, saltOf('s', 'ann')]) expect(salt).toMatch(/^[0-9a-z]{20,26}$/);
  expect(new Set([saltOf('s', 'ann'), saltOf('s', 'ann'), saltOf('s', 'bob'), saltOf('t', 'ann')]).size).toBe(
    3,
  );
});

test('bad credentials are refused by field', async () => {
  const derive = (password, mechanism, iterations) =>
    deriveCredential(password, mechanism, { random, iterations }).catch(({ field }) => field);
  const refusals = [
    derive('', 1),
    derive('x'.repeat(1025), 1),
    derive('x', 0),
    derive('x', 1, 4095),
    derive('x', 1, 16_385),
  ];
  expect(await Promise.all(refusals)).toEqual([
    'password',
    'password',
    'mechanism',
    'iterations',
    'iterations',
  ]);
  const given = {
    mechanism: SHA_512,
    iterations: 4096,
    salt: Buffer.alloc(8),
    saltedPassword: Buffer.alloc(32),
  };
  expect(() => credentialFromSalted(given)).toThrow('has 64 bytes');
  expect(() => credentialFromSalted({ ...given, salt: Buffer.alloc(0) })).toThrow('A salt has');
});

test('PLAIN names one user', () => {
  for (const message of ['\0user\0pencil', 'user\0user\0pencil']) expect(decodePlain(message)).toEqual(LOGIN);
  expect(() => decodePlain('root\0user\0pencil')).toThrow('act as another');
  for (const message of ['', '\0user', '\0user\0', '\0user\0a\0b'])
    expect(() => decodePlain(message)).toThrow('PLAIN');
});
