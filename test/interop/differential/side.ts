import { type ApiName, decodeResponse, type RequestInput, type ResponseOf } from '@tailrace/kafka-protocol';
import { WireClient } from '../../kafka/wire-client.fixture.js';
import { Aliases } from './aliases.js';

/** Only a request that is wrongly held takes this long. */
const PATIENCE_MS = 40_000;

export interface Broker {
  readonly address: string;
  /** Resolves once every part of the broker knows of the changes that it has acknowledged. */
  settle?(side: Side): Promise<void>;
}

export type Silence = 'closes the connection' | 'sends no reply' | 'holds the request';
export type Reply<Name extends ApiName> = ResponseOf<Name> | Silence;

/** One sequence's dealings with one broker. Each client id has a connection of its own. */
export class Side {
  readonly aliases = new Aliases();
  readonly broker: Broker;
  readonly #connections = new Map<string, WireClient>();

  constructor(broker: Broker) {
    this.broker = broker;
  }

  /** Takes aliases, and gives the broker's own ids. */
  async call<Name extends ApiName>(
    api: Name,
    request: RequestInput<Name>,
    version: number,
    clientId = 'main',
  ): Promise<Reply<Name>> {
    const reply = await this.#over(clientId, async (connection): Promise<Reply<Name>> => {
      if (!('acks' in request && request.acks === 0)) {
        return connection.call(api, this.aliases.toIds(request), version);
      }
      // Replies keep their order, so the next one shows whether this request had any, or cost the connection.
      connection.send(api, this.aliases.toIds(request), version);
      await connection.call('ApiVersions', {}, 0);
      return 'sends no reply';
    });
    if (typeof reply !== 'string') this.aliases.learn(api, reply, clientId);
    return reply;
  }

  /** For the test's own questions, whose replies are not compared. */
  async ask<Name extends ApiName>(api: Name, request: RequestInput<Name>, version: number) {
    const reply = await this.call(api, request, version, 'observer');
    if (typeof reply === 'string') throw new Error(`${this.broker.address} ${reply} on ${api} v${version}.`);
    return reply as ResponseOf<Name>;
  }

  /** Sends a header that no codec would write. Only ApiVersions may answer it, and does so in version 0. */
  callUnknown(apiKey: number, version: number): Promise<Reply<'ApiVersions'>> {
    // Size, key, version, correlation id, an empty client id and no tagged fields.
    const message = Buffer.alloc(4 + 2 + 2 + 4 + 2 + 1);
    message.writeInt32BE(message.length - 4);
    message.writeInt16BE(apiKey, 4);
    message.writeInt16BE(version, 6);
    return this.#over('main', async (connection) => {
      connection.socket.write(message);
      return decodeResponse('ApiVersions', 0, await connection.nextMessage()).response;
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections.values()].map((connection) => connection.close()));
  }

  async #over<Result>(clientId: string, exchange: (connection: WireClient) => Promise<Result>) {
    let connection = this.#connections.get(clientId);
    if (!connection || connection.socket.destroyed) {
      connection = await WireClient.connect(this.broker.address, clientId);
      this.#connections.set(clientId, connection);
    }
    let silence: Silence = 'closes the connection';
    const timer = setTimeout(() => {
      silence = 'holds the request';
      connection.socket.destroy();
    }, PATIENCE_MS);
    try {
      return await exchange(connection);
    } catch (error) {
      if (!connection.socket.destroyed) throw error;
      return silence;
    } finally {
      clearTimeout(timer);
    }
  }
}
