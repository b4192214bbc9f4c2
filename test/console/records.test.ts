import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { consumerOf, range, readToEnd } from '../consumer/topics.fixture.js';
import { inspect, startWorld, textOf } from './browser.fixture.js';

const NOON_MS = Date.parse('2025-06-01T12:00Z');
const MARKUP = '<img src=x onerror="document.title=1"><script>alert(1)</script>';

const { open, cluster, admin, producer } = await startWorld({
  size: 2,
  topics: [{ name: 'orders', partitions: 4 }, 'kinds', { name: 'inbox', partitions: 2 }],
});

const firstRow = (page) => page.locator('tbody tr[aria-rowindex="2"]');
const button = (page, name) => page.getByRole('button', { name, exact: true });

test('records are paged, sought and filtered, and the address holds the view', async () => {
  await producer.sendMany(
    'orders',
    range(0, 250).map((id) => ({
      partition: id % 3,
      timestamp: NOON_MS + id * 1000,
      key: `order-${id}`,
      value: JSON.stringify({ id, status: id === 42 ? '100%41 refunded' : 'paid', total: 19.5 + id }),
      headers: { region: id === 77 ? 'mars' : 'eu' },
    })),
  );
  const page = await open('/topics/orders/records', { timezoneId: 'Europe/Berlin' });
  await textOf(firstRow(page)).toMatch(/^0 83 2025-06-01 14:04:09.000 order-249 /);

  await button(page, 'Older').click();
  await textOf(firstRow(page)).toContain('order-149');
  await page.reload();
  await textOf(firstRow(page)).toContain('order-149');
  await button(page, 'Newer').click();
  await textOf(firstRow(page)).toContain('order-249');
  expect(await button(page, 'Newer').isDisabled()).toBe(true);

  await page.getByLabel('Start at').selectOption('Oldest');
  await textOf(firstRow(page)).toContain('order-0 ');
  await page.getByLabel('Filter by text').fill('100%41 REFUNDED');
  await page.keyboard.press('Enter');
  await textOf(page.locator('.listing')).toMatch(
    /order-42 .* 1 record, oldest first. Looked through 250 offsets/,
  );
  await page.getByLabel('Filter by text').fill('region=mars');
  await page.getByLabel('Look in').selectOption('Value');
  await button(page, 'Apply').click();
  await page.getByText('No record matches').waitFor();
  await page.getByLabel('Look in').selectOption('Headers');
  await button(page, 'Apply').click();
  await textOf(firstRow(page)).toContain('order-77');

  await page.getByLabel('Filter by text').fill('');
  await page.getByLabel('Start at').selectOption('A time');
  await page.getByLabel('Local time').fill('2025-06-01T14:01:40');
  await button(page, 'Apply').click();
  await textOf(firstRow(page)).toContain('order-100');
  expect(new URL(page.url()).searchParams.get('at')).toBe('2025-06-01T12:01:40.000Z');
  await inspect(page, 'records-by-time');

  await page.getByLabel('Start at').selectOption('An offset');
  await page.getByLabel('Offset', { exact: true }).fill('10');
  await page.getByLabel('Partition').fill('1');
  await page.keyboard.press('Enter');
  await textOf(firstRow(page)).toMatch(/^1 10 .* order-31 /);
  await page.getByLabel('Partition').fill('3');
  await page.keyboard.press('Enter');
  await page.getByText('No records here').waitFor();
  await page.goBack();
  await textOf(firstRow(page)).toContain('order-31');
  expect(await page.getByLabel('Partition').inputValue()).toBe('1');
  expect(await admin.listGroups()).toEqual([]);
});

test('a search that runs out of budget says so, and goes on when asked', async () => {
  await admin.createTopic({ name: 'long', replicas: 1 });
  await producer.sendMany(
    'long',
    range(0, 250_000).map((number) => ({ value: number === 7 ? 'needle' : '' })),
  );
  const page = await open('/topics/long/records?filter=needle');
  await textOf(page.locator('.listing')).toMatch(
    /Nothing found so far.*Looked through [\d,]+ offsets, with [\d,]+ to go/,
  );
  await inspect(page, 'records-searching');
  await button(page, 'Keep searching').click();
  await textOf(firstRow(page)).toMatch(/^0 7 .* needle/);
});

test('each kind of content is shown well by keyboard, and markup stays text', async () => {
  const large = Buffer.from(`${MARKUP}${'0123456789'.repeat(50_000)}`);
  await producer.sendMany('kinds', [
    {
      key: 'u1',
      value: '{"id":9007199254740993,"tags":["a",true],"note":{}}',
      headers: { 'trace-id': 'abc', empty: null },
    },
    { key: MARKUP, value: `${MARKUP}\nexe.\u202etxt\u001b[2J`, headers: { [`${MARKUP}\u2066`]: MARKUP } },
    { key: Buffer.of(0, 0, 0, 7), value: Buffer.from(range(0, 256)) },
    { key: 'gone', value: null },
    { value: large },
  ]);
  const page = await open('/topics/kinds/records?from=earliest');
  const dialog = page.getByRole('dialog');
  const value = dialog.getByRole('region', { name: 'Value' });
  const openNext = async () => {
    await page.keyboard.press('Escape');
    await dialog.waitFor({ state: 'detached' });
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
  };
  await textOf(page.locator('tbody')).toContain(`${MARKUP}\\nexe.\\u202etxt\\u001b[2J`);
  await inspect(page, 'records-kinds');

  await firstRow(page).press('Enter');
  expect(await value.locator('pre').innerText()).toBe(
    '{\n  "id": 9007199254740993,\n  "tags": [\n    "a",\n    true\n  ],\n  "note": {}\n}',
  );
  await textOf(dialog.getByRole('region', { name: 'Headers' })).toBe('Headers trace-id abc empty none');
  await inspect(page, 'record-json');

  await openNext();
  await textOf(value.locator('pre')).toBe(`${MARKUP} exe.\\u202etxt\\u001b[2J`);
  await textOf(dialog.getByRole('region', { name: 'Headers' })).toBe(`Headers ${MARKUP}\\u2066 ${MARKUP}`);
  expect(await page.locator('main img, main script').count()).toBe(0);
  await inspect(page, 'record-text');

  await openNext();
  await textOf(value.locator('pre')).toContain(
    '00000040 40 41 42 43 44 45 46 47 48 49 4a 4b 4c 4d 4e 4f @ABCDEFGHIJKLMNO',
  );

  await openNext();
  await textOf(dialog).toContain('A tombstone');

  await openNext();
  await textOf(value.locator('p')).toContain('This is the first 128 KiB');
  const link = value.getByRole('link', { name: 'Download' });
  const [download] = await Promise.all([page.waitForEvent('download'), link.click()]);
  expect((await buffer(await download.createReadStream())).equals(large)).toBe(true);
  expect((await page.request.get(await link.getAttribute('href'))).headers()).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': 'attachment; filename="kinds-0-4-value.bin"',
    'x-content-type-options': 'nosniff',
  });

  await page.goto('/topics/kinds/records?record=0-5');
  await textOf(dialog).toContain('It has not been written yet.');
});

test('a test record is checked, sent as typed, and linked to', async () => {
  const page = await open('/topics/inbox/records');
  await page.getByText('No records here').waitFor();
  await inspect(page, 'records-empty');
  await button(page, 'Send a record').click();
  const dialog = page.getByRole('dialog');
  const field = (label) => dialog.getByLabel(label, { exact: true });
  await field('Key').fill('00 ff');
  await field('Key as').selectOption('Bytes in hex');
  await field('Value').fill('{"id":');
  await field('Value as').selectOption('JSON');
  await field('Partition').fill('2');
  await button(page, 'Add a header').click();
  await page.keyboard.type('source');
  await page.keyboard.press('Tab');
  await page.keyboard.type('console\n');
  await textOf(dialog.getByRole('alert')).toContain('The value is not JSON');
  await inspect(page, 'send');

  await field('Value').fill('{"id":\n9007199254740993}');
  await button(page, 'Send').click();
  await textOf(dialog.getByRole('alert')).toMatch(/partition/);
  await field('Partition').fill('1');
  await button(page, 'Send').click();
  await page.getByRole('link', { name: 'offset 0 of partition 1' }).click();
  await textOf(dialog).toContain('"id": 9007199254740993');
  expect(await readToEnd(consumerOf(cluster, 'inbox'))).toMatchObject([
    {
      partition: 1,
      key: Buffer.of(0, 255),
      value: Buffer.from('{"id":\n9007199254740993}'),
      headers: [{ key: 'source', value: Buffer.from('console') }],
    },
  ]);
});

test('a tail pauses, keeps up with a flood, and goes on after a broker has been down', async () => {
  await admin.createTopic({ name: 'live', partitions: 2, replicas: 1 });
  const { partitions } = await admin.describeTopic('live');
  const [staying, leaving] = [1, 2].map((id) => partitions.find(({ leader }) => leader === id).partition);
  const send = (value, partition = staying) => producer.send({ topic: 'live', partition, value });
  const page = await open('/topics/live/records');
  await button(page, 'Tail live').click();
  await page.getByText('Waiting for records').waitFor();
  await send('first');
  await textOf(firstRow(page)).toContain('first');

  await button(page, 'Pause').click();
  await producer.sendMany(
    'live',
    range(0, 5000).map((number) => ({ partition: leaving, value: `flood ${number}` })),
  );
  await page.waitForTimeout(1000);
  await textOf(page.locator('.listing footer')).toMatch(/^1 record, .* Paused/);
  await button(page, 'Resume').click();
  await textOf(firstRow(page)).toContain('flood 4999');
  await textOf(page.locator('.listing footer')).toContain('101 records, newest first. Skipped 4,900 offsets');

  await cluster.stopBroker(2);
  await textOf(page.getByRole('alert')).toContain(`Partition ${leaving} cannot be read.`);
  await send('meanwhile');
  await textOf(firstRow(page)).toContain('meanwhile');
  await inspect(page, 'tail-broker-down');
  await cluster.startBroker(2);
  await send('back', leaving);
  await textOf(firstRow(page)).toContain('back');
  await textOf(page.locator('.listing footer')).toContain('103 records');
  expect(await page.getByRole('alert').count()).toBe(0);
});
