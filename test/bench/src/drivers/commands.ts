// A driver is a client process. It takes one line of JSON for each command and answers with one.
// A command that fails ends the process, with the cause on standard error.

import { createInterface } from 'node:readline';
import type { Depth, Tally } from '../payloads/checksum.js';

/** Client or topic settings, under the names that the product gives them. */
export type Settings = Readonly<Record<string, string | number>>;

export type Compression = 'none' | 'lz4';

export interface Timed {
  readonly records: number;
  readonly seconds: number;
}

export interface Commands {
  /** Answers once the client's code is loaded. Needs no broker. */
  load(input: object): Promise<void>;
  createTopic(input: { topic: string; partitions: number; config: Record<string, string> }): Promise<void>;
  deleteTopic(input: { topic: string }): Promise<void>;
  openProducer(input: {
    topic: string;
    payloadPath: string;
    compression: Compression;
    settings: Settings;
  }): Promise<void>;
  /**
   * Goes on round the payload until both minimums are reached, then waits for every acknowledgement.
   * The time includes that wait, and only acknowledged records are counted.
   */
  produce(input: { minRecords: number; minSeconds: number }): Promise<Timed>;
  closeProducer(input: object): Promise<void>;
  /** Reads the topic from its start to its end with a new consumer. */
  consume(input: { topic: string; depth: Depth; settings: Settings }): Promise<Timed & Tally>;
}

export type Input<C extends keyof Commands> = Parameters<Commands[C]>[0];
export type Output<C extends keyof Commands> = Awaited<ReturnType<Commands[C]>>;

export function secondsSince(startMs: number): number {
  return (performance.now() - startMs) / 1000;
}

export async function serveCommands(commands: Commands): Promise<void> {
  // An orderly exit lets Node write its CPU profile.
  process.on('SIGTERM', () => process.exit());
  for await (const line of createInterface({ input: process.stdin })) {
    const { command, input } = JSON.parse(line) as { command: keyof Commands; input: never };
    console.log(JSON.stringify((await commands[command](input)) ?? {}));
  }
}
