import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startMonitoredCluster, useCluster } from '../monitoring/activity.fixture.js';
import { scrape } from '../support/metrics.js';
import { freePorts } from '../support/ports.js';
import { temporaryFolder } from '../support/processes.js';
import { REPOSITORY } from './sandbox.fixture.js';

const FOLDER = join(REPOSITORY, 'deploy/monitoring');
const POLL = { timeout: 60_000, interval: 250 };
const read = (file) => readFileSync(join(FOLDER, file), 'utf8');
const promtool = (args, input?) => execFileSync('promtool', args, { cwd: FOLDER, input, encoding: 'utf8' });

/** With the shipped configuration, but for its target and pace. Gives a caller of its API. */
async function startPrometheus(target) {
  const folder = temporaryFolder();
  const config = read('prometheus.yaml')
    .replace(/targets: .*/, `targets: ["${target}"]`)
    .replace('alerts.yaml', JSON.stringify(join(FOLDER, 'alerts.yaml')))
    .replaceAll('15s', '1s');
  writeFileSync(join(folder, 'prometheus.yml'), config);
  const address = `127.0.0.1:${await freePorts(1)}`;
  const flags = [
    '--config.file=prometheus.yml',
    '--storage.tsdb.path=data',
    `--web.listen-address=${address}`,
  ];
  const child = spawn('prometheus', flags, { cwd: folder, stdio: 'ignore' });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  return async (path, parameters = {}) => {
    const response = await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`);
    const { data, error } = await response.json();
    if (error) throw new Error(error);
    return data;
  };
}

test('promtool accepts the configuration, and every alert has a test that passes', () => {
  expect(promtool(['check', 'config', 'prometheus.yaml'])).toMatch(/SUCCESS: \d+ rules found/);
  expect(promtool(['test', 'rules', 'alerts.test.yaml'])).toContain('SUCCESS');
  const alertsIn = (file) => new Set(read(file).match(/\bTailrace[A-Z]\w+/g));
  expect(alertsIn('alerts.test.yaml')).toEqual(alertsIn('alerts.yaml'));
});

test('Prometheus scrapes a real cluster, answers every query of the dashboard, and sees a broker go', async () => {
  const cluster = await startMonitoredCluster();
  onTestFinished(() => cluster.close());
  const ask = await startPrometheus(cluster.metrics);
  await useCluster(cluster);
  promtool(['check', 'metrics'], (await scrape(cluster.metrics)).text);

  const queries = JSON.parse(read('dashboard.json'))
    .panels.flatMap(({ targets = [] }) => targets)
    .map(({ expr }) => expr.replaceAll('$job', 'tailrace').replaceAll('$__rate_interval', '1m'));
  expect(queries.length).toBeGreaterThan(30);
  const emptyQueries = async () => {
    const answers = await Promise.all(queries.map((query) => ask('query', { query })));
    return queries.filter((_, index) => answers[index].result.length === 0);
  };
  await expect.poll(emptyQueries, POLL).toEqual([]);

  const rules = async () => (await ask('rules')).groups.flatMap((group) => group.rules);
  await expect.poll(async () => (await rules()).filter(({ health }) => health !== 'ok'), POLL).toEqual([]);
  const raised = async () =>
    (await rules()).filter(({ state }) => state !== 'inactive').map(({ name }) => name);
  const ofOutage = [
    'TailraceBrokersDown',
    'TailracePartitionsBelowMinimum',
    'TailracePartitionsUnderReplicated',
  ];
  expect((await raised()).filter((name) => ofOutage.includes(name))).toEqual([]);
  await cluster.stopBroker(2);
  await expect.poll(raised, POLL).toEqual(expect.arrayContaining(ofOutage));
});
