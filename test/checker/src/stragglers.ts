import type { ClientPlatform } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { Address, SendPart, Socket } from '@tailrace/platform';
import { encodePreface, FRAME_HEADER_BYTES, FrameType } from '@tailrace/protocol';

export interface StragglerOptions {
  /** Outlives the sender, and delivers its late requests. */
  readonly courier: ClientPlatform;
  /** Called as each request leaves. Gives the chance that it meets a mishap. */
  readonly onRequest: (frameType: number) => number;
  /** Only a request whose connection broke arrives late, as under TCP. Otherwise one that was answered may too. */
  readonly onlyAbandoned?: boolean;
}

const REQUESTS: readonly number[] = [
  FrameType.produce,
  FrameType.transactionInit,
  FrameType.transactionEnd,
  FrameType.transactionOffsets,
  FrameType.transactionEnlist,
  FrameType.transactionMark,
];
const TCP_MISHAPS = ['overtaken', 'reply lost', 'reply late'] as const;
const MISHAPS = ['repeated', 'repeated', ...TCP_MISHAPS] as const;
const DELAYS_MS = [20, 200, 600, 2000];
const LINGER_MS = 1000;
const TYPE_AT = 4;
const BROKEN = new TailraceError('CONNECTION_LOST', 'The test broke the connection.');

/**
 * The same platform, but requests of transactions arrive twice, or after their sender has given up on the connection
 * and gone on. A cut link cannot do that: it holds back the retry as well.
 */
export function withStragglers<P extends ClientPlatform>(platform: P, options: StragglerOptions): P {
  const { network } = platform;
  const connect: typeof network.connect = async (address, attach, signal) =>
    tamper(await network.connect(address, attach, signal), address, platform, options);
  return { ...platform, network: { ...network, connect } };
}

function tamper(
  socket: Socket,
  address: Address,
  { clock }: ClientPlatform,
  { courier, onRequest, onlyAbandoned }: StragglerOptions,
): Socket {
  const { random } = courier;
  const pick = <T>(choices: readonly T[]) => choices[Math.floor(random.fraction() * choices.length)] as T;
  const send = socket.send.bind(socket);
  return Object.assign(socket, {
    send(parts: readonly SendPart[], done?: () => void) {
      const [header] = parts as Buffer[];
      const type = header?.length === FRAME_HEADER_BYTES ? header.readUInt16BE(TYPE_AT) : 0;
      if (!REQUESTS.includes(type) || random.fraction() >= onRequest(type)) return send(parts, done);
      const mishap = pick(onlyAbandoned ? TCP_MISHAPS : MISHAPS);
      const delayMs = pick(DELAYS_MS) * random.fraction();
      if (mishap === 'repeated' || mishap === 'overtaken') {
        const request = Buffer.concat(parts as Buffer[]);
        courier.clock.after(delayMs, () => deliver(courier, address, request), { background: true });
      }
      if (mishap === 'overtaken') socket.destroy(BROKEN);
      send(parts, done);
      if (mishap === 'reply late' || mishap === 'reply lost') {
        socket.pause();
        clock.after(delayMs, () => (mishap === 'reply late' ? socket.resume() : socket.destroy(BROKEN)));
      }
    },
  });
}

function deliver({ clock, network }: ClientPlatform, address: Address, request: Buffer): void {
  const space = Buffer.allocUnsafe(1024);
  network
    .connect(address, () => ({ space: () => space, received() {}, closed() {} }))
    .then(
      (socket) => {
        socket.send([encodePreface(), request]);
        clock.after(LINGER_MS, () => socket.destroy());
      },
      // The broker is down, and the request is lost.
      () => {},
    );
}
