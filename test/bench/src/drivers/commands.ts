// A driver is a client process. It takes one line of JSON for each command and answers with one.
// A command that fails ends the process, with the cause on standard error.

import { createInterface } from 'node:readline';
import { invariant } from '@tailrace/errors';
import type { TlsOptions } from '@tailrace/platform';
import type { Depth, Tally } from '../payloads/checksum.js';
import type { Form } from '../payloads/forms.js';
import type { ScaleCommands } from './scale-commands.js';

/** Client or topic settings, under the names that the product gives them. */
export type Settings = Readonly<Record<string, string | number>>;

/** How Tailrace's clients reach the cluster. */
export interface Client {
  readonly brokers: string[];
  readonly tls?: TlsOptions;
}

export type Compression = 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd';

export interface Timed {
  readonly records: number;
  readonly seconds: number;
}

export type StampedDepth = Extract<Depth, 'everyByte' | 'valueEnds'>;

export interface Percentiles {
  readonly count: number;
  readonly p50Seconds: number;
  readonly p90Seconds: number;
  readonly p99Seconds: number;
  readonly p999Seconds: number;
  readonly maxSeconds: number;
}

export interface Commands extends ScaleCommands {
  /** Answers once the client's code is loaded. Needs no broker. */
  load(input: object): Promise<void>;
  createTopic(input: {
    topic: string;
    partitions: number;
    replicas: number;
    config: Record<string, string>;
  }): Promise<void>;
  deleteTopic(input: { topic: string }): Promise<void>;
  openProducer(input: {
    topic: string;
    payloadPath: string;
    compression: Compression;
    /** Bytes unless it says otherwise. */
    form?: Form | undefined;
    settings: Settings;
  }): Promise<void>;
  /**
   * Goes on round the payload until both minimums are reached, then waits for every acknowledgement.
   * The time includes that wait, and only acknowledged records are counted.
   * A driver that has several producers open is told which by `topic`, here and in `closeProducer`.
   */
  produce(input: { topic?: string; minRecords: number; minSeconds: number }): Promise<Timed>;
  closeProducer(input: { topic?: string }): Promise<void>;
  /** Reads the topic from its start to its end with a new consumer. */
  consume(input: { topic: string; depth: Depth; settings: Settings }): Promise<Timed & Tally>;

  /**
   * Waits until every replica is in sync, and each partition is back with its preferred leader.
   * Answers with the ids of the leaders, less any that is also the active controller.
   */
  settle(input: { topic: string }): Promise<{ leaders: number[] }>;
  /**
   * Has a record acknowledged on each partition, then goes on sending to them in turn, at a fixed rate, in the
   * background. The producer is at its defaults, without compression.
   */
  startSteady(input: {
    topic: string;
    payloadPath: string;
    partitions: number;
    recordsPerSecond: number;
  }): Promise<void>;
  /** Waits for what has been sent so far, while the sending goes on. */
  flushSteady(input: object): Promise<void>;
  /** The pause is the longest between two acknowledgements of one partition. */
  stopSteady(input: object): Promise<{ records: number; pauseSeconds: number; errors: string[] }>;
  /** Reads the topic from its start in the background, as it is written. */
  startFollowing(input: { topic: string }): Promise<void>;
  /** Reads on to the end first. */
  stopFollowing(input: object): Promise<Tally & { errors: string[] }>;

  /**
   * Has a few records acknowledged, then sends the payload's values at a fixed rate, in the background. Each has
   * as its key the time at which it was due. The settings are for Kafka's client.
   */
  startStamped(input: {
    topic: string;
    payloadPath: string;
    compression: Compression;
    recordsPerSecond: number;
    settings: Settings;
  }): Promise<void>;
  /** Waits for every acknowledgement, and counts them. */
  stopStamped(input: object): Promise<{ records: number }>;
  /** Reads a topic of stamped records in the background, with a consumer at its defaults. */
  startReceiving(input: { topic: string; depth: StampedDepth }): Promise<void>;
  /** From being due to being received, of the records received since the last call. */
  takeLatencies(input: object): Promise<Percentiles>;
  /** Reads on to the end first, which is after this many. The checksum is as if the keys were empty. */
  stopReceiving(input: { records: number }): Promise<Tally>;

  /** A new group runs a handler that waits this long, over the whole topic. The time includes joining. */
  handleBacklog(input: { topic: string; handlerMs: number; concurrency: number }): Promise<Timed>;
  /** From making a consumer in a new group to its first record. */
  awaitFirstRecord(input: { topic: string }): Promise<{ seconds: number }>;
  /** From closing one of two members until the other has handled a record of every partition, under live traffic. */
  handOver(input: { topic: string; partitions: number }): Promise<{ seconds: number }>;
  /** Every handler waits this long, and then the rest of the topic is read. Growth is of the peak RSS meanwhile. */
  stall(input: {
    topic: string;
    seconds: number;
  }): Promise<{ records: number; growthBytes: number; lateGrowthBytes: number }>;
}

export type Input<C extends keyof Commands> = Parameters<Commands[C]>[0];
export type Output<C extends keyof Commands> = Awaited<ReturnType<Commands[C]>>;

export function secondsSince(startMs: number): number {
  return (performance.now() - startMs) / 1000;
}

/** A driver needs only the commands of the experiments that it takes part in. */
export async function serveCommands(commands: Partial<Commands>): Promise<void> {
  // An orderly exit lets Node write its CPU profile.
  process.on('SIGTERM', () => process.exit());
  for await (const line of createInterface({ input: process.stdin })) {
    const { command, input } = JSON.parse(line) as { command: keyof Commands; input: never };
    const run = commands[command];
    invariant(run, `this driver has the command ${command}`);
    console.log(JSON.stringify((await run(input)) ?? {}));
  }
}
