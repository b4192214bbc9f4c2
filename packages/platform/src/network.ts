import type { DiskFile } from './disk.js';
import type { TlsPeer } from './tls.js';

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Bytes that a socket takes straight from a file. */
export interface FileRange {
  readonly file: DiskFile;
  readonly position: number;
  readonly lengthBytes: number;
}

export type SendPart = Buffer | FileRange;

export function lengthOf(parts: readonly SendPart[]): number {
  let sizeBytes = 0;
  for (const part of parts) sizeBytes += 'file' in part ? part.lengthBytes : part.length;
  return sizeBytes;
}

/** Owns the memory that a socket reads into. */
export interface Receiver {
  /** Where the next bytes go; never empty. It is asked for again after each `received`. */
  space(): Buffer;
  /** `count` bytes now stand at the start of the buffer that `space` last returned. */
  received(count: number): void;
  /**
   * Called once, whichever side ended the connection, after the `done` of every earlier send. A broken connection
   * gives `CONNECTION_LOST`, and a file that could not be read gives `DISK_FAILED`.
   */
  closed(error: Error | undefined): void;
}

export interface Socket {
  /** The peer, as `host:port`. */
  readonly remote: string;
  /** Undefined unless the connection is encrypted. */
  readonly tls?: TlsPeer | undefined;
  /**
   * Queues the parts, which leave whole and in call order. `done` is called exactly once, and never before `send`
   * returns, when their memory and files are no longer needed: sent, or dropped with the connection.
   */
  send(parts: readonly SendPart[], done?: () => void): void;
  /** Stops reading, so that the peer feels backpressure. One read that was under way may still arrive. */
  pause(): void;
  resume(): void;
  /** Closes once everything queued has been sent. Later sends are dropped, and so is what still arrives. */
  end(): void;
  /** Closes now. The receiver's `closed` follows with `error`, never before `destroy` returns. */
  destroy(error?: Error): void;
  /** Whether this socket keeps the process alive. It does at first. */
  holdProcess(hold: boolean): void;
}

/** Called once for each new connection. No receiver method but `space` is called before it returns. */
export type Attach = (socket: Socket) => Receiver;

export interface Listener {
  /** The port really bound, which differs from the one asked for when that was 0. */
  readonly port: number;
  /** Stops accepting. Open connections stay open. */
  close(): void;
}

export interface Network {
  /** Fails with `PORT_IN_USE`. */
  listen(address: Address, attach: Attach): Promise<Listener>;
  /** Fails with `UNREACHABLE`, or with the signal's reason. The signal has no effect once connected. */
  connect(address: Address, attach: Attach, signal?: AbortSignal): Promise<Socket>;
}
