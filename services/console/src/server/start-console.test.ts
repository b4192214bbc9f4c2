import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import pino from 'pino';
import { afterAll, expect, test } from 'vitest';
import { startConsole } from './start-console.js';

// No call here gets as far as a cluster, since nobody has logged in.
const served = await startConsole({
  host: '127.0.0.1',
  port: 0,
  cluster: { brokers: '127.0.0.1:1' },
  authenticates: true,
  allowedHosts: ['console.example.com', '*.ops.example.com'],
  logger: pino({ level: 'silent' }),
});
const { host, port } = new URL(served.url);
afterAll(() => served.close());

async function ask(method, path, headers = {}, body = '') {
  const [response] = await once(
    request(served.url, { method, path, headers, agent: false }).end(body),
    'response',
  );
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test.each([
  ['localhost', 200],
  ['[::1]', 200],
  ['Console.example.com', 200],
  ['a.ops.example.com', 200],
  ['a.b.ops.example.com', 403],
  ['example.com', 403],
  ['localhost.example.com', 403],
  ['127.0.0.1.example.com', 403],
])('the host %s gets %i, for pages and calls alike', async (name, status) => {
  for (const path of ['/', '/api/login'])
    expect((await ask('GET', path, { host: `${name}:${port}` })).status).toBe(status);
});

test.each([
  ['DELETE', { origin: served.url }, 401],
  ['DELETE', {}, 403],
  ['DELETE', { origin: 'null' }, 403],
  ['DELETE', { origin: 'http://example.com' }, 403],
  ['DELETE', { origin: `http://127.0.0.1:${Number(port) + 1}` }, 403],
  ['DELETE', { origin: `http://${host}.example.com` }, 403],
  ['GET', {}, 401],
  ['GET', { 'sec-fetch-site': 'same-origin' }, 401],
  ['GET', { 'sec-fetch-site': 'same-site' }, 403],
  ['GET', { origin: 'http://example.com' }, 403],
])('%s with %j gets %i', async (method, headers, status) => {
  expect((await ask(method, '/api/topics/orders', headers)).status).toBe(status);
});

test.each([
  ['{', 400, /JSON/],
  ['{"user":"ann"}', 400, /^password: /],
  ['{"user":"ann","password":["a secret"]}', 400, /^password: (?!.*secret)/],
])('the log-in %s is refused with its cause', async (body, status, message) => {
  const answer = await ask(
    'POST',
    '/api/login',
    { origin: served.url, 'content-type': 'application/json' },
    body,
  );
  expect(answer.status).toBe(status);
  expect(JSON.parse(answer.body)).toEqual({
    code: 'INVALID_ARGUMENT',
    message: expect.stringMatching(message),
  });
});

test.each([
  ['/api/login', 10_000],
  ['/api/records', 2 ** 30],
])('a large body for %s is refused by its stated length', async (path, length) => {
  expect((await ask('POST', path, { origin: served.url, 'content-length': length })).status).toBe(413);
});

test('any other path gives the page, which may load only its own files', async () => {
  const page = await ask('GET', '/');
  expect(page.headers['content-security-policy']).toMatch(/^default-src 'none'; (?!.*(unsafe|\*|http))/);
  for (const path of ['/topics/orders', '/package.json', '/server/app.js'])
    expect((await ask('GET', path)).body).toBe(page.body);
  expect((await ask('GET', '/', { 'if-none-match': page.headers.etag })).status).toBe(304);
});
