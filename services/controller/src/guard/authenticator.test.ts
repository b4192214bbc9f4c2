import { setImmediate } from 'node:timers/promises';
import { nodeClock, nodeRandom } from '@tailrace/platform/node';
import { AccessUpdate, ScramMechanism } from '@tailrace/rpc';
import { AccessView, deriveCredential } from '@tailrace/security';
import { expect, test, vi } from 'vitest';
import { Authenticator } from './authenticator.js';

test("a wrong password holds up its own connection's next one, and nobody else's", async () => {
  const credential = await deriveCredential('right', ScramMechanism.SCRAM_MECHANISM_SHA_256, {
    random: nodeRandom,
  });
  const access = new AccessView();
  const users = [{ name: 'ann', id: '1', credentials: [credential] }];
  access.apply({ ...AccessUpdate.decode(Buffer.alloc(0)), users }, true);
  const after = vi.fn((_delayMs, _fire) => ({ cancel() {} }));
  const clock = { ...nodeClock, monotonic: () => 0, after };
  const authenticator = new Authenticator({ authenticates: true, serviceName: 'service' }, access, clock);
  const outcomes = [];
  const signIn = (remote, password, { signal } = new AbortController()) =>
    authenticator.principalOf({ caller: { remote, login: { user: 'ann', password } } }, signal).then(
      ({ name }) => outcomes.push(`${remote} ${name}`),
      (error) => outcomes.push(`${remote} ${error.code ?? error}`),
    );

  const [guessing, waiting] = [new AbortController(), new AbortController()];
  const calls = [signIn('a:1', 'wrong', guessing), signIn('a:1', 'right', waiting), signIn('a:1', 'right')];
  await signIn('a:2', 'right');
  guessing.abort('cancelled');
  waiting.abort('cancelled');
  await setImmediate();
  expect(outcomes).toEqual(['a:2 ann', 'a:1 cancelled']);

  expect(after).toHaveBeenCalledExactlyOnceWith(250, expect.any(Function));
  after.mock.calls[0][1]();
  await Promise.all(calls);
  expect(outcomes.slice(2).sort()).toEqual(['a:1 AUTHENTICATION_FAILED', 'a:1 ann']);
});
