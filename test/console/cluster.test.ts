import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { inspect, startWorld, textOf } from './browser.fixture.js';

const { cluster, admin, producer, open } = await startWorld({
  topics: [{ name: 'orders', partitions: 6 }],
  catchUpBytesPerSecond: 2 ** 20,
});

const stat = (page, label) =>
  page.locator('.stat', { has: page.getByText(label, { exact: true }) }).locator('.stat-value');
const row = (page, text) => page.getByRole('row').filter({ hasText: text });
const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const focused = (page) => textOf(page.locator(':focus'));

test('the overview shows a healthy cluster and its writes, also in a narrow window', async () => {
  const writing = setInterval(() => void producer.sendMany('orders', Array(20).fill({ value: 'paid' })), 50);
  const page = await open('/');
  try {
    await textOf(page.locator('.page-header')).toContain('Overview Healthy');
    await textOf(page.getByRole('region', { name: 'Busiest topics' })).toMatch(/orders [\d.]+K?\/s/);
    await page.getByRole('img', { name: /Records written a second\. Total: [1-9].*Broker 3: / }).waitFor();
  } finally {
    clearInterval(writing);
  }
  await textOf(stat(page, 'Live brokers')).toBe('3 of 3');
  await textOf(page.getByRole('region', { name: 'Controllers' })).toContain(`${cluster.admin} Active`);
  await inspect(page, 'overview');

  await page.setViewportSize({ width: 390, height: 800 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await inspect(page, 'narrow');
  await button(page, 'Dark theme').click();
  await page.reload();
  await page.getByRole('table', { name: 'Brokers' }).waitFor();
  expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
});

test('a topic is created, changed and deleted by keyboard alone', async () => {
  const page = await open('/');
  const { keyboard } = page;
  const tabTo = async (target, key = 'Tab') => {
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((each) => each === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(25);
      await keyboard.press(key);
    }
  };
  const press = async (target, key?: string) => {
    await tabTo(target, key);
    await keyboard.press('Enter');
  };
  const dialog = page.getByRole('dialog');

  await press(page.getByRole('link', { name: 'Topics' }), 'Shift+Tab');
  await press(button(page, 'Create topic'));
  await keyboard.type('no spaces\n');
  await textOf(dialog.getByRole('alert')).toContain('no spaces');
  await inspect(page, 'topic-create');
  await keyboard.type('!');
  await textOf(dialog.getByRole('alert')).toBe('');
  await keyboard.press('Escape');
  await focused(page).toBe('Create topic');
  await keyboard.press('Enter');
  await keyboard.type('audit');
  await keyboard.press('Tab');
  await keyboard.type('2');
  await tabTo(page.getByLabel('Keep records for'));
  await keyboard.type('7d\n');
  await textOf(page.locator('.page-header')).toContain('audit 2 partitions, 3 replicas of each');

  await press(button(page, 'Add partitions'));
  await keyboard.type('4\n');
  await textOf(page.locator('.page-header')).toContain('4 partitions');

  await press(page.getByRole('link', { name: 'Settings' }), 'Shift+Tab');
  const retention = row(page, /^retention\.ms/);
  await textOf(retention).toContain('7 d Set');
  await inspect(page, 'topic-settings');
  await press(retention);
  await keyboard.press('ControlOrMeta+a');
  await keyboard.type('1h\n');
  await textOf(dialog.last()).toContain('It goes from 7 d to 1h.');
  await focused(page).toBe('Cancel');
  expect((await admin.describeTopic('audit')).config).toEqual({ 'retention.ms': '604800000' });
  await press(button(dialog, 'Change'));
  await textOf(retention).toContain('1 h Set');
  expect((await admin.describeTopic('audit')).config).toEqual({ 'retention.ms': '3600000' });

  await press(button(page, 'Delete topic'), 'Shift+Tab');
  await keyboard.type('audi\n');
  expect(await button(dialog, 'Delete').isDisabled()).toBe(true);
  await inspect(page, 'topic-delete');
  await keyboard.type('t\n');
  await focused(page).toBe('Topics');
  await textOf(page.getByRole('table')).toMatch(/a second orders Healthy 6 3 [1-9]/);
  await inspect(page, 'topics');

  await keyboard.type('/AUD');
  await page.getByText('No topic matches').waitFor();
  await page.goto('/topics/audit');
  await textOf(page.getByRole('alert')).toContain('No such topic');
  await inspect(page, 'topic-missing');
});

test('a long table draws only what is in view, and the keys reach its ends', async () => {
  await admin.createTopic({ name: 'wide', partitions: 300, replicas: 1 });
  const page = await open('/topics/wide');
  await page.locator('tbody tr[aria-rowindex="2"]').focus();
  await page.keyboard.press('End');
  await focused(page).toMatch(/^299 /);
  await page.keyboard.press('PageUp');
  await page.keyboard.press('ArrowUp');
  await focused(page).toMatch(/^288 /);
  expect(await page.getByRole('row').count()).toBeLessThan(50);
  await page.keyboard.press('Home');
  await focused(page).toMatch(/^0 /);
  await button(page, 'Partition').click();
  await button(page, 'Partition').click();
  await textOf(page.locator('tbody tr[aria-rowindex="2"]')).toMatch(/^299 /);
  await admin.deleteTopic('wide');
});

test('a broker goes down, a move waits for it and is cancelled, and the broker comes back', async () => {
  await admin.createTopic({ name: 'single', replicas: 1 });
  await admin.reassign({ topic: 'single', partition: 0, replicas: [3] });
  await admin.waitForMoves();
  const page = await open('/');
  const go = (name) => page.getByRole('link', { name, exact: true }).first().click();
  await textOf(stat(page, 'Live brokers')).toBe('3 of 3');

  await cluster.stopBroker(3);
  await textOf(page.getByRole('alert')).toMatch(
    /Broker 3 is down.*1 partition is offline: single\/0.*under-replicated/,
  );
  await textOf(page.locator('.page-header')).toContain('Unhealthy');
  await textOf(stat(page, 'Offline')).toBe('1');
  await inspect(page, 'overview-down');

  await go('Brokers');
  await textOf(row(page, 'Broker 3')).toContain('Down');
  await inspect(page, 'brokers');
  await go('Broker 3');
  await textOf(row(page, 'single')).toBe('single 0 Follower Out of sync');
  await inspect(page, 'broker');
  await go('orders');
  await textOf(page.getByRole('table', { name: 'Partitions' })).toContain('Under-replicated');
  expect(await page.getByRole('link', { name: 'Broker 3, out of sync' }).count()).toBe(6);
  await inspect(page, 'topic');

  await go('Topics');
  await textOf(row(page, 'single')).toContain('Offline');
  await go('single');
  await button(page, 'Move partition 0').click();
  await page.getByRole('textbox', { name: 'Brokers' }).fill('1');
  await button(page.getByRole('dialog'), 'Move').click();
  await textOf(row(page, 'single/0')).toContain('3 1 Waiting for the leader');
  await inspect(page, 'reassignments');
  await button(page, 'Cancel the move of single/0').click();
  expect(await admin.listMoves({ topic: 'single' })).toMatchObject([{ target: [1] }]);
  await button(page, 'Send it back').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  await cluster.startBroker(3);
  await page.getByText('Nothing is moving').waitFor();
  expect((await admin.describeTopic('single')).partitions[0].replicas).toEqual([3]);
  await button(page, 'Rebalance').click();
  await button(page.getByRole('dialog'), 'Rebalance').click();
  await textOf(page.getByRole('status')).toContain('The rebalance set');
  await go('Overview');
  await textOf(page.locator('.page-header')).toContain('Overview Healthy');
});

test('a move shows how far it has come, until it is done', async () => {
  await admin.createTopic({ name: 'large', replicas: 1 });
  await admin.waitForMoves();
  const page = await open('/reassignments');
  await page.getByText('Nothing is moving').waitFor();
  await producer.sendMany(
    'large',
    Array.from({ length: 800 }, () => ({ value: randomBytes(10_000) })),
  );
  const [{ leader }] = (await admin.describeTopic('large')).partitions;
  const target = (leader % 3) + 1;
  await admin.reassign({ topic: 'large', partition: 0, replicas: [target] });

  await textOf(row(page, 'large/0')).toMatch(/ [1-9]\d?% \d+ records to go/);
  await inspect(page, 'moving');
  await page.getByText('Nothing is moving').waitFor();
  expect((await admin.describeTopic('large')).partitions[0].replicas).toEqual([target]);
});

test('when the cluster is gone, what was known stays under a warning', async () => {
  const page = await open('/brokers');
  await row(page, 'Broker 1').waitFor();
  await cluster.close();
  await textOf(page.getByRole('alert')).toContain('The cluster is not answering. This is how things stood');
  expect(await row(page, 'Broker 1').count()).toBe(1);
  await inspect(page, 'unreachable');
});
