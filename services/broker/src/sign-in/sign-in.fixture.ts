import { decodeResponse, encodeRequest } from '@tailrace/kafka-protocol';
import { nodeRandom as random } from '@tailrace/platform/node';
import {
  decodeErrorBody,
  encodeFrame,
  encodePreface,
  FrameDecoder,
  FrameFlag,
  MessageDecoder,
  PrefaceGate,
} from '@tailrace/protocol';
import { DataCalls, encodeMessage, Operation, ResourceType } from '@tailrace/rpc';
import { deriveCredential, SCRAM_MECHANISMS, ScramClient, verifyPassword } from '@tailrace/security';
import { vi } from 'vitest';
import { KAFKA_FRAMING } from '../kafka/session.fixture.js';
import { ShardRig, topicUpdate } from '../shard/shard.fixture.js';

export const PASSWORD = 'open sesame';

export async function userWith(name, password, id = name) {
  const derive = (mechanism) => deriveCredential(password, mechanism, { random });
  return { name, id, credentials: await Promise.all(Object.values(SCRAM_MECHANISMS).map(derive)) };
}

export const ann = await userWith('ann', PASSWORD);
export const bob = await userWith('bob', PASSWORD);
const QUICK_TO_CHECK = { credentials: [{ ...bob.credentials[0], iterations: 1 }] };

/** A shard that authenticates. Only ann may use the topics. Its sockets claim whatever TLS the test asks for. */
export class SecuredRig extends ShardRig {
  security = { serviceName: 'service', authenticates: true };
  #nextTls = undefined;

  static async start(prepare = (_rig) => {}) {
    const rig = new SecuredRig();
    const boot = rig.machine.start.bind(rig.machine);
    rig.machine.start = () => {
      const process = boot();
      const listen = process.network.listen.bind(process.network);
      process.network.listen = (address, attach) =>
        listen(address, (socket) => attach(Object.assign(socket, { tls: rig.#nextTls })));
      return process;
    };
    prepare(rig);
    const acl = { user: 'ann', resource: '*', resourceType: ResourceType.RESOURCE_TYPE_TOPIC };
    const acls = [{ ...acl, operation: Operation.OPERATION_ALL }];
    await rig.start({ ...topicUpdate(), access: { users: [ann, bob], acls } });
    return rig;
  }

  /** Like `run`, for work that also waits for real threads or for code to load. */
  async settle(work) {
    let isSettled = false;
    void work.then(() => {
      isSettled = true;
    });
    while (!isSettled) {
      await vi.dynamicImportSettled();
      // It takes its turn after any derivation that is under way.
      await verifyPassword(QUICK_TO_CHECK, 'wrong');
      await this.simulation.runFor(50);
    }
  }

  async native(tls = undefined) {
    const client = await this.#dial(tls, (onMessage) => new PrefaceGate(() => new FrameDecoder(onMessage)));
    client.socket.send([encodePreface()]);
    client.encode = (name, request = {}) => {
      const { type, request: codec } = DataCalls[name];
      return encodeFrame({ type, flags: 0, requestId: 1 }, [
        encodeMessage(codec, codec.fromPartial(request)),
      ]);
    };
    client.reply = async () => {
      const { flags, body } = await client.next();
      if (flags & FrameFlag.error) throw decodeErrorBody(body);
      return body;
    };
    client.call = async (name, request = {}) => {
      client.socket.send(client.encode(name, request));
      return DataCalls[name].response.decode(await client.reply());
    };
    client.step = async (mechanism, text) =>
      String((await client.call('authenticate', { mechanism, message: Buffer.from(text) })).message);
    client.signIn = (mechanism, user = 'ann', password = PASSWORD) =>
      exchange(mechanism, { user, password }, (text) => client.step(mechanism, text));
    return client;
  }

  async kafka(tls = undefined) {
    const client = await this.#dial(tls, (onMessage) => new MessageDecoder(KAFKA_FRAMING, onMessage));
    client.encode = (name, apiVersion, request) =>
      encodeRequest(name, { apiVersion, correlationId: 1 }, request);
    client.call = async (name, version, request = {}) => {
      client.socket.send(client.encode(name, version, request));
      return decodeResponse(name, version, (await client.next()).body).response;
    };
    const framed = async (text) => {
      const response = await client.call('SaslAuthenticate', 2, { authBytes: Buffer.from(text) });
      if (response.errorCode !== 0) throw Object.assign(new Error(response.errorMessage), response);
      return String(response.authBytes);
    };
    const bare = async (text) => {
      const size = Buffer.alloc(4);
      size.writeInt32BE(Buffer.byteLength(text));
      client.socket.send([size, Buffer.from(text)]);
      return String((await client.next()).body);
    };
    client.signIn = async (mechanism, user = 'ann', password = PASSWORD, handshakeVersion = 1) => {
      await client.call('SaslHandshake', handshakeVersion, { mechanism });
      await exchange(mechanism, { user, password }, handshakeVersion === 0 ? bare : framed);
    };
    return client;
  }

  async #dial(tls, sinkOf) {
    this.#nextTls = tls;
    const client = { isClosed: false, messages: [] };
    let wake = () => {};
    const sink = sinkOf((message) => {
      client.messages.push(message);
      wake();
    });
    const closed = () => {
      client.isClosed = true;
      wake();
    };
    const receiver = { space: () => sink.space(), received: (count) => sink.received(count), closed };
    client.socket = await this.run(this.clientProcess.network.connect(this.address, () => receiver));
    client.next = async () => {
      const news = new Promise((resolve) => {
        wake = resolve;
      });
      if (client.messages.length === 0 && !client.isClosed) await this.settle(news);
      if (client.messages.length === 0) throw new Error('The connection closed.');
      return client.messages.shift();
    };
    await this.simulation.runFor(100);
    return client;
  }
}

function exchange(mechanism, login, step) {
  if (mechanism === 'PLAIN') return step(`\0${login.user}\0${login.password}`);
  return new ScramClient(SCRAM_MECHANISMS[mechanism]).signIn(login, 'nonce', step);
}
