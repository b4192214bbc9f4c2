import type { ClientPlatform } from '@tailrace/connection';
import type { Attach, Clock, SendPart, Socket } from '@tailrace/platform';
import {
  type ByteSink,
  type Frame,
  FrameDecoder,
  FrameFlag,
  FrameType,
  PrefaceGate,
} from '@tailrace/protocol';
import {
  GroupCommitRequest,
  GroupCommitResponse,
  GroupHeartbeatRequest,
  GroupHeartbeatResponse,
} from '@tailrace/rpc';
import type { Report } from './events.js';

type OnReply = (body: Buffer) => void;

/**
 * The same platform, but it reports the grants and commits that pass over its connections. So the checks rest on what
 * was really said, and not on the consumer's account of it.
 */
export function wiretap(platform: ClientPlatform, report: Report): ClientPlatform {
  const { clock, random, network } = platform;
  const connect: typeof network.connect = async (address, attach, signal) => {
    const tap = new Tap(clock, report);
    return tap.sending(await network.connect(address, tap.receiving(attach), signal));
  };
  return { clock, random, network: { ...network, connect } };
}

class Tap {
  readonly #clock: Clock;
  readonly #report: Report;
  /** By request id. */
  readonly #waiting = new Map<number, OnReply>();

  constructor(clock: Clock, report: Report) {
    this.#clock = clock;
    this.#report = report;
  }

  sending(socket: Socket): Socket {
    const sink = frames((frame) => this.#onRequest(frame));
    const send = socket.send.bind(socket);
    return Object.assign(socket, {
      send(parts: readonly SendPart[], done?: () => void) {
        for (const part of parts) pour(part as Buffer, sink);
        send(parts, done);
      },
    });
  }

  receiving(attach: Attach): Attach {
    const sink = frames(({ requestId, flags, body }) => {
      if (flags === FrameFlag.reply) this.#waiting.get(requestId)?.(body);
      this.#waiting.delete(requestId);
    });
    return (socket) => {
      const receiver = attach(socket);
      let space: Buffer;
      return {
        space() {
          space = receiver.space();
          return space;
        },
        received(count) {
          pour(space.subarray(0, count), sink);
          receiver.received(count);
        },
        closed: (error) => receiver.closed(error),
      };
    };
  }

  #onRequest({ type, requestId, body }: Frame): void {
    if (type === FrameType.groupHeartbeat) this.#waiting.set(requestId, this.#onHeartbeat(body));
    else if (type === FrameType.groupCommit) this.#waiting.set(requestId, this.#onCommit(body));
    else return;
    this.#report({ type: 'sent', frameType: type, body: body.toString('base64') });
  }

  #onHeartbeat(body: Buffer): OnReply {
    const { memberId } = GroupHeartbeatRequest.decode(body);
    return (reply) => {
      const atMs = this.#clock.monotonic();
      const grants = GroupHeartbeatResponse.decode(reply).assignment?.grants ?? [];
      for (const { partition, epoch, committed } of grants) {
        this.#report({
          type: 'granted',
          memberId,
          partition,
          epoch,
          committed: committed?.offset ?? 0,
          atMs,
        });
      }
    };
  }

  #onCommit(body: Buffer): OnReply {
    const { memberId, sequence, partitions } = GroupCommitRequest.decode(body);
    const commits = partitions.map(({ partition, grantEpoch, position }) => ({
      memberId,
      sequence,
      partition,
      epoch: grantEpoch,
      offset: position?.offset ?? 0,
    }));
    for (const commit of commits)
      this.#report({ type: 'committing', ...commit, atMs: this.#clock.monotonic() });
    return (reply) => {
      const results = GroupCommitResponse.decode(reply).partitions;
      for (const [index, commit] of commits.entries()) {
        if (!results[index]?.failure) this.#report({ type: 'accepted', ...commit });
      }
    };
  }
}

function frames(onFrame: (frame: Frame) => void): ByteSink {
  return new PrefaceGate(() => new FrameDecoder(onFrame));
}

function pour(bytes: Buffer, sink: ByteSink): void {
  for (let at = 0; at < bytes.length; ) {
    const count = bytes.copy(sink.space(), 0, at);
    at += count;
    sink.received(count);
  }
}
