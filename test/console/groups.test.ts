import { Consumer } from '@tailrace/consumer';
import { expect, onTestFinished, test } from 'vitest';
import { range, readToEnd } from '../consumer/topics.fixture.js';
import { inspect, startWorld, textOf } from './browser.fixture.js';

const PASSWORD = 'for-tests-only';
const NOON_MS = Date.parse('2025-06-01T12:00Z');

const { open, cluster, admin, producer } = await startWorld({
  size: 1,
  security: { user: 'admin', password: PASSWORD },
  topics: [{ name: 'orders', partitions: 2 }, 'payments', 'parked', 'refunds.dlq'],
});

const button = (page, name) => page.getByRole('button', { name, exact: true });

async function openAs(user, path) {
  const page = await open(path, { timezoneId: 'UTC' });
  await page.getByLabel('User').fill(user);
  await page.getByLabel('Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  return page;
}

function consumerOf(topic, options = {}) {
  const consumer = new Consumer({ ...cluster.clientOptions, topics: [topic], ...options });
  onTestFinished(() => consumer.close());
  return consumer;
}

test('a group shows its members and lag, is reset once it has stopped, and is deleted', async () => {
  const group = '<b>bill/ing</b> %41\u202e';
  const shown = '<b>bill/ing</b> %41\\u202e';
  const write = (from, to) =>
    producer.sendMany(
      'orders',
      range(from, to).map((id) => ({ partition: id % 2, value: `${id}`, timestamp: NOON_MS + id * 1000 })),
    );
  const committed = async () =>
    (await admin.describeGroup(group)).partitions.map((each) => each.committedOffset);
  const page = await openAs('admin', '/groups');
  await page.getByText('No groups to show').waitFor();

  await write(0, 20);
  const consumer = consumerOf('orders', { group, clientId: '<i>worker</i>' });
  const running = consumer.run(
    ({ value }) => {
      if (Number(value) >= 20) throw new Error('The ledger is <b>closed</b>.');
    },
    { retries: 1000 },
  );
  await textOf(page.locator('tbody')).toBe(`${shown} Stable orders 1 0 0 ms`);
  await inspect(page, 'groups');
  await page.locator('tbody tr').press('Enter');
  await textOf(page.getByRole('heading', { level: 1 })).toBe(shown);
  await textOf(page.getByRole('table', { name: 'Members' })).toContain('<i>worker</i>');
  await write(20, 50);
  await textOf(page.getByRole('table', { name: 'Partitions' })).toMatch(
    /orders 0 10 25 15 .* orders 1 10 25 15 /,
  );
  await textOf(page.getByRole('table', { name: 'Stuck records' })).toMatch(
    /orders\/0 at 10 .*<b>closed<\/b>/,
  );
  await page.getByRole('img', { name: 'Lag over time. Lag: 30' }).waitFor();
  await inspect(page, 'group');

  const dialog = page.getByRole('dialog');
  const preview = async (target, label?, at?) => {
    await button(page, 'Reset offsets').click();
    await dialog.getByLabel('Move to').selectOption(target);
    if (label) await dialog.getByLabel(label, { exact: true }).fill(at);
    await button(page, 'Preview').click();
  };
  await preview('The earliest record');
  await textOf(dialog).toMatch(/handle 20 offsets again.*orders\/0 10 0 -10 .*The group is active/);
  expect(await button(page, 'Reset').isDisabled()).toBe(true);
  await inspect(page, 'group-reset');
  await consumer.close({ drainMs: 0 });
  await running;
  expect(await committed()).toEqual([10, 10]);

  const confirm = async (offsets) => {
    await button(page, 'Reset').click();
    await dialog.waitFor({ state: 'detached' });
    expect(await committed()).toEqual(offsets);
  };
  await confirm([0, 0]);
  await preview('A time', 'Local time', '2025-06-01T12:00:31');
  await confirm([16, 15]);
  await preview('The end');
  await confirm([25, 25]);
  await preview('An offset', 'Offset', '26');
  await textOf(dialog.getByRole('alert')).toContain('26');
  await dialog.getByLabel('Offset', { exact: true }).fill('3');
  await dialog.getByLabel('Topic').selectOption('orders');
  await dialog.getByLabel('Partition').fill('1');
  await inspect(page, 'group-reset-form');
  await page.keyboard.press('Enter');
  await confirm([25, 3]);

  await button(page, 'Delete group').click();
  await page.keyboard.type(`${shown}\n`);
  await page.getByText('No groups to show').waitFor();
  expect(await admin.listGroups()).toEqual([]);
});

test('dead letters are found, explained, and replayed once', async () => {
  await producer.sendMany(
    'payments',
    ['good', 'bad', 'good', 'bad'].map((value, id) => ({ key: `card-${id}`, value })),
  );
  const handle = ({ value }) => {
    if (`${value}` === 'bad') throw new Error('<b>Declined</b> by the bank');
  };
  const consumer = consumerOf('payments', { group: 'charging' });
  await consumer.run(handle, { retries: 1, deadLetterTopic: 'parked', untilEnd: true });

  const page = await openAs('admin', '/dead-letters');
  await textOf(page.locator('tbody')).toMatch(
    /^refunds.dlq 0 – No letters parked 2 payments .*<b>Declined<\/b> by the bank$/,
  );
  await inspect(page, 'dead-letters');
  await page.getByRole('link', { name: 'parked' }).click();
  const letter = page.getByRole('row', { name: 'card-3' });
  await textOf(letter).toMatch(/<b>Declined<\/b> by the bank payments\/0 at 3 2$/);
  await letter.press('Enter');
  await textOf(page.getByRole('region', { name: 'Dead letter' })).toContain('Group charging Attempts 2');
  await inspect(page, 'dead-letter');
  await page.keyboard.press('Escape');

  const payments = async () => (await readToEnd(consumerOf('payments'))).map(({ key }) => `${key}`);
  await button(page, 'Replay letters').click();
  await inspect(page, 'replay-form');
  await button(page, 'Continue').click();
  await textOf(page.getByRole('dialog')).toContain(
    'Every letter in parked that died in payments is written to payments',
  );
  expect(await payments()).toHaveLength(4);
  await button(page, 'Replay').click();
  await page.getByText('Replayed 2 letters to payments.').waitFor();
  await inspect(page, 'replayed');
  for (const name of ['Replay letters', 'Continue', 'Replay']) await button(page, name).click();
  await page.getByText('No letters were left to replay').waitFor();
  expect((await payments()).slice(4).sort()).toEqual(['card-1', 'card-3']);
});

test('a user without the right is told so, and sees no record', async () => {
  await producer.send({ topic: 'orders', value: 'secret', partition: 0 });
  await admin.createUser({ name: 'guest', password: PASSWORD });
  await admin.createAcls([
    { user: 'guest', operation: 'describe', resourceType: 'topic', resource: 'orders' },
  ]);
  const page = await openAs('guest', '/topics/orders/records');
  await textOf(page.getByRole('alert')).toContain('You have no right to see this');
  const download = await page.request.get(
    '/api/records/download?topic=orders&partition=0&offset=0&part=value',
  );
  expect(download.status()).toBe(403);
  await button(page, 'Send a record').click();
  await button(page, 'Send').click();
  await textOf(page.getByRole('dialog').getByRole('alert')).toMatch(/guest.*write/);

  await page.goto('/groups?name=charging');
  await textOf(page.getByRole('alert')).toContain('You have no right to see this');
  await page.goto('/dead-letters');
  await page.getByText('1 could not be read.').waitFor();
});
