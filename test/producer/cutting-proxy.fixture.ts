import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { parseAddress } from '@tailrace/platform';
import { nodePlatform } from '@tailrace/platform/node';
import { SeededRandom } from '@tailrace/platform/simulated';

/**
 * A loopback proxy to one broker that cuts connections at random: in the middle of a request, or in place of a reply.
 * A client that is given its `platform` dials the proxy, whatever address the broker advertises.
 */
export async function startCuttingProxy(broker, { seed, cutChance }) {
  const random = new SeededRandom(seed);
  const sockets = new Set();
  const cuts = { requests: 0, replies: 0 };

  const server = createServer((client) => {
    const upstream = connect(parseAddress(broker));
    for (const [from, to, kind] of [
      [client, upstream, 'requests'],
      [upstream, client, 'replies'],
    ]) {
      sockets.add(from);
      from.setNoDelay().on('error', () => {});
      from.on('close', () => to.end());
      from.on('data', (chunk) => {
        if (random.fraction() >= cutChance) {
          to.write(chunk);
          return;
        }
        cuts[kind]++;
        to.write(chunk.subarray(0, Math.floor(random.fraction() * chunk.length)));
        from.destroy();
      });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const address = { host: '127.0.0.1', port: server.address().port };
  const network = { connect: (_, attach, signal) => nodePlatform.network.connect(address, attach, signal) };
  return {
    cuts,
    platform: { ...nodePlatform, network },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
