import { once } from 'node:events';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Durations } from './durations.js';
import { openEndpoint } from './endpoint.js';
import { samplesOf } from './samples.js';

const serviceOf = (samples = [], whyNotLive?, whyNotReady?) => ({
  samples: async () => samples,
  whyNotLive: async () => whyNotLive,
  whyNotReady: async () => whyNotReady,
});

async function serve(services, options = {}) {
  const endpoint = await openEndpoint({
    host: '127.0.0.1',
    port: 0,
    monitored: new Set(services),
    ...options,
  });
  onTestFinished(endpoint.close);
  const port = Number(endpoint.address.split(':')[1]);
  const ask = async (path, more = {}) => {
    const [response] = await once(get({ host: '127.0.0.1', port, path, ...more }), 'response');
    return `${response.statusCode} ${(await text(response)).trim()}`;
  };
  return Object.assign(ask, { port });
}

test('a histogram is cumulative and in seconds, and a name stays inside its label', async () => {
  const durations = new Durations();
  for (const durationMs of [0.25, 0.75, 19_999]) durations.add(durationMs);
  const ask = await serve([
    serviceOf(samplesOf({}, { tailrace_cluster_metadata_write_seconds: durations })),
    serviceOf(samplesOf({ group: 'a"} 1\nup{b="\\', topic: 't' }, { tailrace_group_lag_records: 7 })),
  ]);
  const histogram = [
    '_bucket{le="0.00025"} 1',
    '_bucket{le="0.0005"} 1',
    '_bucket{le="10"} 2',
    '_bucket{le="+Inf"} 3',
    '_sum 20',
    '_count 3',
  ];
  expect((await ask('/metrics')).split('\n')).toEqual(
    expect.arrayContaining([
      ...histogram.map((line) => `tailrace_cluster_metadata_write_seconds${line}`),
      'tailrace_group_lag_records{group="a\\"} 1\\nup{b=\\"\\\\",topic="t"} 7',
    ]),
  );
});

test.each([
  { host: '127.0.0.1', publishesNames: false, shown: true },
  { host: '0.0.0.0', publishesNames: false, shown: false },
  { host: '0.0.0.0', publishesNames: true, shown: true },
])('on $host with publishesNames $publishesNames, names are shown: $shown', async ({ shown, ...options }) => {
  const samples = [
    ...samplesOf({ topic: 'payroll' }, { tailrace_topic_bytes_in_total: 1 }),
    ...samplesOf({ group: 'audit', topic: 'payroll' }, { tailrace_group_lag_records: 1 }),
    ...samplesOf({}, { tailrace_cluster_lag_records: 1 }),
  ];
  const served = await (await serve([serviceOf(samples)], options))('/metrics');
  expect(['payroll', 'audit'].map((name) => served.includes(name))).toEqual([shown, shown]);
  expect(served).toContain('tailrace_cluster_lag_records 1');
});

test('a probe fails with the reasons of all services, and a process with none is not ready', async () => {
  const ask = await serve([
    serviceOf(),
    serviceOf([], undefined, 'Late.'),
    serviceOf([], 'Stuck.', 'Stuck.'),
  ]);
  expect([await ask('/livez'), await ask('/readyz?full')]).toEqual(['503 Stuck.', '503 Late.\nStuck.']);
  const askEmpty = await serve([]);
  expect([await askEmpty('/livez'), await askEmpty('/readyz')]).toEqual([
    '200 OK',
    '503 The service is not running.',
  ]);
});

test('it refuses other names for loopback, other methods, other paths and a port in use', async () => {
  const ask = await serve([serviceOf()]);
  expect(await ask('/metrics', { headers: { host: 'rebound.example' } })).toMatch(/^403/);
  for (const host of ['localhost:9290', '[::1]:9290'])
    expect(await ask('/livez', { headers: { host } })).toBe('200 OK');
  expect(await ask('/metrics', { method: 'POST' })).toMatch(/^405/);
  expect(await ask('/')).toMatch(/^404/);
  await expect(serve([], { port: ask.port })).rejects.toMatchObject({ code: 'PORT_IN_USE' });
});
