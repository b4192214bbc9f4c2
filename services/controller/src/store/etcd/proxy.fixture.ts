import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands between a client and a test's etcd, to lose what they send. */
export async function startProxy(url: string) {
  const sockets = new Set();
  const proxy = {
    url: '',
    /** Nothing gets through, and nothing is refused. */
    frozen: false,
    /** Freezes at the first request that holds this text. */
    freezeAt: undefined,
    /** Also drops the connections, which have lost bytes. */
    thaw() {
      Object.assign(proxy, { frozen: false, freezeAt: undefined });
      for (const socket of sockets) socket.destroy();
    },
    /** The next request that holds this text reaches etcd, and its connection is cut in place of a reply. */
    loseReplyTo: undefined,
  };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true });
    let doomed = false;
    client.on('data', (bytes) => {
      if (proxy.loseReplyTo && bytes.includes(proxy.loseReplyTo)) {
        proxy.loseReplyTo = undefined;
        doomed = true;
        setTimeout(() => client.destroy(), 200);
      }
      if (proxy.freezeAt && bytes.includes(proxy.freezeAt)) proxy.frozen = true;
      if (!proxy.frozen) upstream.write(bytes);
    });
    upstream.on('data', (bytes) => proxy.frozen || doomed || client.write(bytes));
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => other.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    proxy.thaw();
  });
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  return proxy;
}
