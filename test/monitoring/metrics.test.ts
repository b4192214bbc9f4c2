import { readFileSync } from 'node:fs';
import { Admin } from '@tailrace/admin';
import { METRICS } from '@tailrace/metrics/catalog';
import { Producer } from '@tailrace/producer';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { probe, type Scrape, scrape } from '../support/metrics.js';
import { GROUP, PASSWORD, startMonitoredCluster, useCluster } from './activity.fixture.js';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const cluster = await startMonitoredCluster();
const now = () => scrape(cluster.metrics);
const POLL = { timeout: 30_000, interval: 100 };
let served: Scrape;

beforeAll(async () => {
  await useCluster(cluster);
  await vi.waitFor(async () => {
    served = await now();
    expect(served.sum('tailrace_cluster_lag_complete')).toBe(1);
  }, POLL);
});
afterAll(() => cluster.close());

test('every metric of the catalog is served, with the labels that it lists', () => {
  expect(served.metricNames.sort()).toEqual(Object.keys(METRICS).sort());
  for (const [name, { type, labels }] of Object.entries(METRICS)) {
    const series = served.select(type === 'histogram' ? `${name}_count` : name);
    expect([...new Set(series.map((each) => Object.keys(each.labels).join()))], name).toEqual([
      labels.join(),
    ]);
  }
});

test("the manual's table is the catalog", () => {
  const rows = Object.entries(METRICS).map(
    ([name, { type, labels, help }]) => `| \`${name}\` | ${type} | ${labels.join(', ')} | ${help} |`,
  );
  expect(read('docs/monitoring.md').match(/^\| `(tailrace|process)_.*/gm)).toEqual(rows);
});

test.each(['alerts.yaml', 'dashboard.json'])('%s names only series that are served', (file) => {
  const named = new Set(read(`deploy/monitoring/${file}`).match(/\b(tailrace|process)_\w+/g));
  expect(named.size).toBeGreaterThan(20);
  expect([...named].filter((name) => served.select(name).length === 0)).toEqual([]);
});

test('the figures are those of what was done', () => {
  const topic = 'orders';
  expect(served.sum('tailrace_topic_records_in_total', { topic })).toBe(130);
  expect(served.sum('tailrace_topic_records_out_total', { topic })).toBe(100);
  expect(served.sum('tailrace_topic_bytes_in_total', { topic }) / 130_000).toBeCloseTo(1, 1);
  expect(served.sum('tailrace_topic_bytes_out_total', { topic }) / 100_000).toBeCloseTo(1, 1);
  expect(served.sum('tailrace_records_in_total')).toBe(served.sum('tailrace_topic_records_in_total'));
  expect(served.sum('tailrace_stored_bytes')).toBeGreaterThan(2 * 130_000);
  expect(served.sum('tailrace_errors_total', { code: 'OFFSET_CONFLICT' })).toBe(1);
  for (const request of ['produce', 'replicate', 'metadata', 'commit', 'membership'])
    expect(served.sum('tailrace_request_seconds_sum', { request }), request).toBeGreaterThan(0);
  expect(served.sum('tailrace_journal_sync_seconds_sum')).toBeGreaterThan(0);
  expect(served.sum('tailrace_leaders')).toBe(served.sum('tailrace_cluster_partitions'));
  expect(served.sum('tailrace_broker_controller_reachable')).toBe(2);
  expect(served.sum('tailrace_certificate_expiry_timestamp_seconds')).toBeGreaterThan(Date.now() / 1000);
});

test("a group's lag is served under its exact name, and no user or secret is", () => {
  expect(served.select('tailrace_group_lag_records')).toMatchObject([
    { labels: { group: GROUP, topic: 'orders' }, value: 30 },
  ]);
  expect(served.sum('tailrace_cluster_lag_seconds')).toBeGreaterThanOrEqual(60);
  for (const secret of [PASSWORD, 'root', 'BEGIN']) expect(served.text).not.toContain(secret);
});

test('a failed sign-in and an open transaction show', async () => {
  const { clientOptions } = cluster;
  await using stranger = new Admin({ ...clientOptions, auth: { user: 'root', password: 'wrong' } });
  await expect(stranger.listTopics()).rejects.toMatchObject({ code: 'AUTHENTICATION_FAILED' });
  await using producer = new Producer({ ...clientOptions, transactionalId: 'open' });
  const during = await producer.transaction((tx) => tx.sendMany('orders', [{}, {}, {}]).then(now));
  expect(during.sum('tailrace_unstable_records')).toBe(3);
  expect(during.sum('tailrace_failed_sign_ins_total')).toBeGreaterThan(0);
});

test("a stopped broker shows in the cluster's figures", async () => {
  expect(served.sum('tailrace_cluster_below_minimum_partitions')).toBe(0);
  expect(served.sum('tailrace_cluster_leader_changes_total')).toBe(0);
  await cluster.stopBroker(2);
  const after = await now();
  expect(after.sum('tailrace_cluster_brokers', { state: 'down' })).toBe(1);
  expect(after.sum('tailrace_cluster_under_replicated_partitions')).toBe(
    after.sum('tailrace_cluster_partitions'),
  );
  expect(after.sum('tailrace_cluster_below_minimum_partitions')).toBeGreaterThanOrEqual(2);
  expect(after.sum('tailrace_cluster_leader_changes_total')).toBeGreaterThan(0);
  expect(after.select('tailrace_shard_up')).toMatchObject([{ labels: { broker: '1' }, value: 1 }]);
  expect(await probe(cluster.metrics, '/readyz')).toEqual({ status: 200, body: 'OK' });

  await cluster.stopBroker(1);
  const last = await now();
  expect(last.sum('tailrace_cluster_offline_partitions')).toBe(last.sum('tailrace_cluster_partitions'));
  await expect.poll(async () => (await now()).sum('tailrace_cluster_lag_complete'), POLL).toBe(0);
});
