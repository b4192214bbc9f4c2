import { nodeClock, nodeRandom } from '@tailrace/platform/node';
import { expect, onTestFinished, test } from 'vitest';
import { SESSION_LIMITS, Sessions } from '../../services/console/src/server/sessions.js';
import { inspect, startWorld, textOf } from './browser.fixture.js';

const ROOT = { user: 'root', password: 'the password of root' };
const ANN = { user: 'ann', password: 'the password of ann' };
const { cluster, admin, served, log, open } = await startWorld({
  size: 1,
  security: ROOT,
  topics: ['orders', 'salaries'],
});

async function logIn(page, { user, password }) {
  await page.getByLabel('User').fill(user);
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
}

const statusOf = (page, path) => page.evaluate(async (path) => (await fetch(`/api/${path}`)).status, path);

test('a user logs in over HTTPS, and logging out ends the session', async () => {
  const page = await open('/topics');
  await logIn(page, { ...ROOT, password: 'a wrong password' });
  await textOf(page.getByRole('alert')).toBe('The user or the password is wrong.');
  expect(await statusOf(page, 'topics')).toBe(401);
  await inspect(page, 'login');

  await logIn(page, ROOT);
  await page.getByRole('link', { name: 'salaries' }).waitFor();
  const cookies = await page.context().cookies();
  expect(served.url).toMatch(/^https:/);
  expect(cookies).toMatchObject([{ httpOnly: true, secure: true, sameSite: 'Strict' }]);

  await page.getByRole('button', { name: 'Log out root' }).click();
  await page.getByRole('heading', { name: 'Log in' }).waitFor();
  await page.context().addCookies(cookies);
  expect(await statusOf(page, 'topics')).toBe(401);
  expect(log.join()).toContain('"user":"root"');
  expect(log.join()).not.toMatch(new RegExp(`password|${cookies[0].value}`));
});

test("a user sees and does only what its rights allow, even after another's session, and is out when removed", async () => {
  await admin.createUser({ name: ANN.user, password: ANN.password });
  await admin.createAcls([{ user: 'ann', operation: 'describe', resourceType: 'topic', resource: 'orders' }]);
  const page = await open('/topics');
  await logIn(page, ROOT);
  await page.getByRole('link', { name: 'salaries' }).waitFor();
  await page.getByRole('button', { name: 'Log out root' }).click();

  await logIn(page, ANN);
  await page.getByRole('link', { name: 'orders' }).waitFor();
  expect(await page.getByText('salaries').count()).toBe(0);
  expect(await page.evaluate(async () => (await fetch('/api/throughput/topics')).json())).toMatchObject([
    { name: 'orders' },
  ]);
  expect(await statusOf(page, 'topics/salaries')).toBe(403);

  await page.getByRole('link', { name: 'orders' }).click();
  await page.getByRole('button', { name: 'Delete topic' }).click();
  await page.keyboard.type('orders\n');
  await textOf(page.getByRole('dialog').getByRole('alert')).toMatch(/ann.*delete/);
  await page.keyboard.press('Escape');
  await page.getByRole('link', { name: 'Overview' }).click();
  await textOf(page.getByRole('alert')).toContain('You have no right to see this');
  await inspect(page, 'no-right');

  await admin.deleteUser('ann');
  await page.getByRole('heading', { name: 'Log in' }).waitFor();
  await admin.createUser({ name: ANN.user, password: ANN.password });
  expect(await statusOf(page, 'topics')).toBe(401);
});

test('a tab drops what it shows when another tab changes the user, and a new password ends the session', async () => {
  const BOB = { user: 'bob', password: 'the password of bob' };
  await admin.createUser({ name: BOB.user, password: BOB.password });
  await admin.createTopic({ name: 'salaries.dlq' });
  const page = await open('/dead-letters');
  await logIn(page, ROOT);
  await page.getByRole('link', { name: 'salaries.dlq' }).waitFor();

  await page.request.post('/api/login', { data: BOB, headers: { origin: served.url } });
  await page.getByRole('button', { name: 'Log out bob' }).waitFor();
  await page.getByText('No dead letters found').waitFor();

  await admin.alterUser(BOB.user, { password: 'another password' });
  await expect.poll(() => statusOf(page, 'topics')).toBe(401);
  await page.getByRole('heading', { name: 'Log in' }).waitFor();
});

function sessionsAt(monotonic: () => number) {
  const { brokers, tls } = cluster.clientOptions;
  const platform = { clock: { ...nodeClock, monotonic }, random: nodeRandom };
  const sessions = new Sessions({ cluster: { brokers, tls }, authenticates: true }, platform);
  onTestFinished(() => sessions.close());
  return sessions;
}

test('a session ends when it is idle, and when it is old however busy', async () => {
  const { idleMs, lifeMs } = SESSION_LIMITS;
  let nowMs = 0;
  const sessions = sessionsAt(() => nowMs);
  const [idle, busy] = await Promise.all([1, 2].map(() => sessions.logIn(ROOT.user, ROOT.password)));
  for (; nowMs < lifeMs; nowMs += idleMs / 2) {
    expect(sessions.find(busy)?.user).toBe('root');
    if (nowMs >= idleMs) expect(sessions.find(idle)).toBeUndefined();
  }
  expect(sessions.find(busy)).toBeUndefined();
});

test("log-ins at once are bounded, and a user's further sessions end its oldest", async () => {
  const { loginsAtOnce, perUser } = SESSION_LIMITS;
  const sessions = sessionsAt(() => 0);
  const logIn = () => sessions.logIn(ROOT.user, ROOT.password);
  const first = sessions.find(await logIn());
  const tokens = Promise.all(Array.from({ length: loginsAtOnce }, logIn));
  await expect(logIn()).rejects.toMatchObject({ code: 'OVERLOADED' });
  expect((await tokens).filter((token) => sessions.find(token))).toHaveLength(perUser);
  expect(first.ended.aborted).toBe(true);
});
