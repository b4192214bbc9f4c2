import { Violation } from '@tailrace/checker';
import { TailraceError, toWireError } from '@tailrace/errors';
import { type Platform, repeat } from '@tailrace/platform';
import { type CallOptions, encodeMessage, type Service, type ServiceDefinition } from '@tailrace/rpc';
import type { World } from '../world.js';
import { Channel, Kind } from './channel.js';

const PING_INTERVAL_MS = 1000;
const CANCELLED = new TailraceError('CLOSED', 'The caller has gone.');

type Handler = (request: unknown, options: CallOptions) => Promise<unknown> | AsyncIterable<unknown>;

/**
 * Stands in for gRPC, with one simulated connection for each call. So a call meets the same kills, power cuts and
 * partitions as the records do. A request is the method's name, a zero byte and the message.
 */
export async function serve<D extends ServiceDefinition>(
  world: World,
  { clock, network }: Platform,
  port: number,
  definition: D,
  service: Service<D>,
): Promise<void> {
  async function answer(channel: Channel, signal: AbortSignal): Promise<void> {
    const packet = await channel.next();
    if (!packet) return;
    const nameEnd = packet.body.indexOf(0);
    const name = packet.body.toString('utf8', 0, nameEnd);
    const { requestType, responseType } = definition.methods[name] as D['methods'][string];
    const pings = repeat(clock, PING_INTERVAL_MS, () => channel.send(Kind.ping));
    try {
      const result = (service[name] as Handler)(requestType.decode(packet.body.subarray(nameEnd + 1)), {
        signal,
      });
      for await (const message of Symbol.asyncIterator in result ? result : [result]) {
        channel.send(Kind.message, encodeMessage(responseType, message));
      }
      channel.send(Kind.end);
    } catch (error) {
      if (!(error instanceof TailraceError) || error.code === 'INTERNAL') {
        world.fail(new Violation('unexpected error', `a controller failed in ${name}.`, { cause: error }));
      }
      channel.send(Kind.error, Buffer.from(JSON.stringify(toWireError(error))));
    } finally {
      pings.cancel();
    }
  }

  await network.listen({ host: '0.0.0.0', port }, (socket) => {
    const cancellation = new AbortController();
    const channel = new Channel(socket, () => cancellation.abort(CANCELLED));
    answer(channel, cancellation.signal).catch(world.fail);
    return channel;
  });
}
