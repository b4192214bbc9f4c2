import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client, credentials, status } from '@grpc/grpc-js';
import { TailraceError } from '@tailrace/errors';
import { deferred } from '@tailrace/platform';
import { expect, onTestFinished, test } from 'vitest';
import { bindService, connectService, serveServices } from './index.js';

const text = {
  encode: (message) => ({ finish: () => Buffer.from(message) }),
  decode: (bytes) => Buffer.from(bytes).toString(),
};
const Echo = {
  fullName: 'test.Echo',
  methods: {
    ask: { name: 'Ask', requestType: text, responseType: text, responseStream: false },
    list: { name: 'List', requestType: text, responseType: text, responseStream: true },
  },
};
const echo = {
  ask: async (request) => request,
  async *list(request) {
    yield* request.trim();
  },
};

function failing(code, message = 'refused') {
  const fail = () => {
    throw new TailraceError(code, message);
  };
  return { ask: fail, list: fail };
}

async function serve(overrides = {}, port = 0) {
  const server = await serveServices({ host: '127.0.0.1', port }, [
    bindService(Echo, { ...echo, ...overrides }),
  ]);
  onTestFinished(server.close);
  return { ...server, address: `127.0.0.1:${server.port}` };
}

function connect(servers, options?) {
  const client = connectService(
    Echo,
    servers.map((server) => server.address),
    options,
  );
  onTestFinished(client.close);
  return client;
}

async function collect(stream) {
  const messages = [];
  for await (const message of stream) messages.push(message);
  return messages;
}

/** A handler that never answers, and tells when it is called and when it is cancelled. */
function hanging() {
  const called = deferred();
  const cancelled = deferred();
  const ask = (_request, { signal }) => {
    called.resolve();
    signal.addEventListener('abort', cancelled.resolve);
    return new Promise(() => {});
  };
  return { ask, called: called.promise, cancelled: cancelled.promise };
}

test('carries unary calls and streams, empty and huge ones too', async () => {
  const client = connect([await serve({ ask: async (request) => request.repeat(2 ** 24) })]);
  expect(await client.ask('ab')).toHaveLength(2 ** 25);
  expect(await collect(client.list('abc'))).toEqual(['a', 'b', 'c']);
  expect(await collect(client.list(' '))).toEqual([]);
});

test('an error keeps its code and message, and other clients see a standard status', async () => {
  const server = await serve(failing('UNKNOWN_TOPIC', 'No "é" at 100%.'));
  const client = connect([server]);
  const expected = { code: 'UNKNOWN_TOPIC', message: 'No "é" at 100%.' };
  await expect(client.ask('?')).rejects.toMatchObject(expected);
  await expect(collect(client.list('?'))).rejects.toMatchObject(expected);

  const plain = new Client(server.address, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  onTestFinished(() => plain.close());
  const error = await new Promise((done) =>
    plain.makeUnaryRequest('/test.Echo/Ask', Buffer.from, String, '?', done),
  );
  expect(error.code).toBe(status.NOT_FOUND);
  expect(error.metadata.get('tailrace-error-code')).toEqual(['UNKNOWN_TOPIC']);
});

test('messages of any size keep their bounds and their order', async () => {
  const messages = [0, 1, 16_374, 16_379, 0, 70_000, 3, 3].map((size, index) => String(index).repeat(size));
  const server = await serve({
    async *list() {
      yield* messages;
    },
  });
  expect(await collect(connect([server]).list('?'))).toEqual(messages);
});

test("gRPC's own refusals, and a server of another kind, are told apart", async () => {
  const bare = await serveServices({ host: '127.0.0.1', port: 0 }, []);
  onTestFinished(bare.close);
  await expect(connect([{ address: `127.0.0.1:${bare.port}` }]).ask('?')).rejects.toMatchObject({
    code: 'UNSUPPORTED_VERSION',
  });
  await expect(connect([await serve()]).ask('x'.repeat(2 ** 23))).rejects.toThrow('is too large');

  for (const create of [createHttpServer, createHttp2Server]) {
    const web = create((_request, response) => response.end('<html>')).listen(0, '127.0.0.1');
    await once(web, 'listening');
    onTestFinished(() => void web.close());
    await expect(connect([{ address: `127.0.0.1:${web.address().port}` }]).ask('?')).rejects.toMatchObject({
      code: 'UNREACHABLE',
    });
  }
});

test('a deadline, an abort and a close each fail the call and cancel the handler', async () => {
  const late = hanging();
  await expect(connect([await serve(late)], { timeoutMs: 2000 }).ask('?')).rejects.toMatchObject({
    code: 'TIMEOUT',
  });
  await late.cancelled;

  const aborted = hanging();
  const abort = new AbortController();
  aborted.called.then(() => abort.abort(new Error('enough')));
  await expect(connect([await serve(aborted)]).ask('?', abort)).rejects.toThrow('enough');
  await aborted.cancelled;

  const closed = hanging();
  const client = connect([await serve(closed)]);
  closed.called.then(client.close);
  await expect(client.ask('?')).rejects.toMatchObject({ code: 'CLOSED' });
  await closed.cancelled;
  await expect(client.ask('?')).rejects.toMatchObject({ code: 'CLOSED' });
});

test('a reader that stops holds the server back, and one that leaves ends the stream', async () => {
  let produced = 0;
  const ended = deferred();
  const server = await serve({
    async *list() {
      try {
        for (; produced < 2000; produced++) yield 'x'.repeat(2 ** 16);
      } finally {
        ended.resolve();
      }
    },
  });
  for await (const _message of connect([server]).list('?')) {
    await sleep(300);
    break;
  }
  await ended.promise;
  expect(produced).toBeLessThan(200);
});

test('moves past addresses that are down or on standby, and stays with the one that answers', async () => {
  const down = await serve();
  await down.close();
  let standbyCalls = 0;
  const standby = await serve({
    ...failing('NOT_ACTIVE_CONTROLLER'),
    ask() {
      standbyCalls++;
      throw new TailraceError('NOT_ACTIVE_CONTROLLER', 'standby');
    },
  });
  const servers = [down, standby, await serve()];
  const client = connect(servers);
  expect([await client.ask('a'), await client.ask('b'), standbyCalls]).toEqual(['a', 'b', 1]);
  expect(await collect(connect(servers).list('ab'))).toEqual(['a', 'b']);
  await expect(connect([down, standby]).ask('?')).rejects.toMatchObject({
    code: 'NOT_ACTIVE_CONTROLLER',
    message: expect.stringContaining(down.address),
  });
});

test('the first call after a server comes back succeeds', async () => {
  const server = await serve();
  const client = connect([server]);
  await client.ask('?');
  await server.close();
  for (let i = 0; i < 5; i++) await expect(client.ask('?')).rejects.toMatchObject({ code: 'UNREACHABLE' });
  await serve({}, server.port);
  expect(await client.ask('back')).toBe('back');
});

/** Runs a script with `Echo`, `text` and the adapter in scope, and waits for its first output. */
async function inChild(body) {
  const script = `
    import { bindService, connectService, serveServices } from '@tailrace/rpc/grpc';
    const text = { encode: (message) => ({ finish: () => Buffer.from(message) }), decode: String };
    const list = { name: 'List', requestType: text, responseType: text, responseStream: true };
    const Echo = { fullName: 'test.Echo', methods: { list } };
    ${body}`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script], { cwd: import.meta.dirname });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [output] = await once(child.stdout, 'data');
  return { child, output: `${output}`.trim() };
}

test("a server sees a killed client's stream end, with nothing to send on it", async () => {
  const waiting = hanging();
  const { address } = await serve({
    async *list(request, options) {
      yield 'first';
      yield await waiting.ask(request, options);
    },
  });
  const { child } = await inChild(
    `for await (const message of connectService(Echo, ['${address}']).list('?')) console.log(message);`,
  );
  await waiting.called;
  child.kill('SIGKILL');
  // The server's own pings start too late to explain this.
  await expect(
    Promise.race([waiting.cancelled, sleep(9_000, 'still open', { ref: false })]),
  ).resolves.not.toBe('still open');
});

test.each(['SIGKILL', 'SIGSTOP'])(
  'a stream breaks when its server gets %s, and the next goes elsewhere',
  async (signal) => {
    const { child, output } = await inChild(`
    const service = { async *list() { yield 'first'; await new Promise(() => {}); } };
    console.log(String((await serveServices({ host: '127.0.0.1', port: 0 }, [bindService(Echo, service)])).port));`);
    const client = connect([{ address: `127.0.0.1:${output}` }, await serve()], {
      connectTimeoutMs: 600_000,
    });
    const stream = client.list('?');
    expect(await stream.next()).toMatchObject({ value: 'first' });
    child.kill(signal);
    await expect(stream.next()).rejects.toMatchObject({ code: 'UNREACHABLE' });
    expect(await collect(client.list('ab'))).toEqual(['a', 'b']);
  },
);

test('a port in use is refused', async () => {
  await expect(serve({}, (await serve()).port)).rejects.toMatchObject({ code: 'PORT_IN_USE' });
});

test('a process loads grpc-js only on request, passes a mute address, and exits after closing', async () => {
  const mute = createServer((socket) => socket.on('error', () => {})).listen(0, '127.0.0.1');
  await once(mute, 'listening');
  onTestFinished(() => void mute.close());
  const script = `
    import { createRequire } from 'node:module';
    const loaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('grpc-js'));
    const { ControlServiceDefinition: definition } = await import('@tailrace/rpc');
    const before = loaded();
    const { bindService, connectService, serveServices } = await import('@tailrace/rpc/grpc');
    const service = Object.fromEntries(Object.keys(definition.methods).map((name) => [name, async () => ({})]));
    const server = await serveServices({ host: '127.0.0.1', port: 0 }, [bindService(definition, service)]);
    const client = connectService(definition, ['127.0.0.1:${mute.address().port}', '127.0.0.1:' + server.port]);
    await client.ensureTopic({ name: 'a' });
    client.close();
    await server.close();
    console.log(before, loaded());`;
  const output = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    cwd: import.meta.dirname,
    timeout: 20_000,
    env: {},
  });
  expect(output).toEqual({ stdout: 'false true\n', stderr: '' });
});
