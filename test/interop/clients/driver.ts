/**
 * A driver is a small program around one Kafka client, which takes the brokers as its last argument. It reads and
 * writes lines of JSON, in which bytes are base64 or null:
 *
 *   in    { id, op, ...arguments }          for each method below; they may overlap
 *   out   { id, result } or { id, error }
 *   out   { member, record } or { member, error }
 *
 * It gives its client only the settings that a request names, and has a new group start at the earliest offset.
 */
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import type { Compression } from '@tailrace/records';
import type { TestContext } from 'vitest';
import { type Lab, openLab, type Running } from '../harness/lab.js';
import type { Client } from './clients.js';

const CALL_TIMEOUT_MS = 90_000;

export interface Sent<Bytes = Buffer> {
  key: Bytes | null;
  value: Bytes | null;
  headers: { key: string; value: Bytes | null }[];
  partition?: number;
  timestamp?: number;
}

export type Received = Required<Sent> & { offset: number };

export interface Member {
  readonly records: Received[];
  /** What the client told its application, as opposed to what it got over by itself. */
  readonly errors: string[];
  /** Closes the consumer, which commits. */
  leave(): Promise<void>;
}

export type Isolation = 'committed' | 'uncommitted';
export type Outcome = 'commit' | 'abort';

/** Resolves once the records, which name their partitions, are acknowledged. */
export type Send = (topic: string, records: Sent[]) => Promise<void>;

/** One producer. Each call begins a transaction, runs the body, and ends it as told. */
export type Transact = (outcome: Outcome, body: (send: Send) => Promise<unknown>) => Promise<void>;

export interface Relay {
  transactionalId: string;
  group: string;
  topic: string;
  to: string;
  count: number;
}

const encode = (records: Sent[]) =>
  records.map((record) => convert(record, (bytes) => bytes.toString('base64')));

function convert<From, To>(record: Sent<From>, change: (bytes: From) => To): Sent<To> {
  const bytes = (from: From | null) => (from === null ? null : change(from));
  const headers = record.headers.map(({ key, value }) => ({ key, value: bytes(value) }));
  return { ...record, key: bytes(record.key), value: bytes(record.value), headers };
}

export class Driver {
  readonly #name: string;
  readonly #lab: Lab;
  readonly #log: string[] = [];
  readonly #child: Running['child'];
  readonly #calls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #members = new Map<string, Member>();

  /** It ends with the test, and shows the client's log if that failed. */
  static async start(client: Client, brokers: string, test: TestContext): Promise<Driver> {
    const driver = await Driver.open(client, brokers);
    test.onTestFinished(() => driver.close());
    driver.showLogIfFails(test);
    return driver;
  }

  /** For several tests to share. */
  static async open(client: Client, brokers: string): Promise<Driver> {
    return new Driver(client, brokers, await openLab());
  }

  private constructor({ name, command }: Client, brokers: string, lab: Lab) {
    this.#name = name;
    this.#lab = lab;
    this.#child = lab.start({ name, command: [...command, brokers] }).child;
    createInterface({ input: this.#child.stdout }).on('line', (line) => this.#receive(line));
    createInterface({ input: this.#child.stderr }).on('line', (line) => this.#log.push(line));
  }

  close(): Promise<void> {
    return this.#lab[Symbol.asyncDispose]();
  }

  showLogIfFails(test: TestContext): void {
    test.onTestFailed(() => {
      const errors = [...this.#members.values()].flatMap((member) => member.errors);
      console.error([`${this.#name} reported:`, ...this.#log.slice(-30), ...errors.slice(-30)].join('\n'));
    });
  }

  /** Adds the client's own settings to the producers and consumers that it makes from now on, in place of any before. */
  configure(settings: object): Promise<void> {
    return this.#call('configure', { settings });
  }

  /** Gives, for each record, null if it was acknowledged or else why not. */
  produce(topic: string, records: Sent[], compression?: Compression): Promise<(string | null)[]> {
    return this.#call('produce', { topic, records: encode(records), compression });
  }

  /** A new producer, which takes over the id when its first transaction begins. */
  transactional(transactionalId: string, timeoutMs?: number): Transact {
    const producer = randomUUID();
    const send: Send = async (topic, records) => {
      const errors = await this.#call<(string | null)[]>('produce', {
        producer,
        topic,
        records: encode(records),
      });
      const error = errors.find((each) => each !== null);
      if (error !== undefined) throw new Error(error);
    };
    return async (outcome, body) => {
      await this.#call('begin', { producer, transactionalId, timeoutMs });
      await body(send);
      await this.#call('end', { producer, commit: outcome === 'commit' });
    };
  }

  /** A new member copies the group's next records to another topic, in one transaction with their offsets, and leaves. */
  relay(outcome: Outcome, relay: Relay): Promise<void> {
    return this.#call('relay', { ...relay, commit: outcome === 'commit' });
  }

  async join(group: string, topic: string, isolation?: Isolation): Promise<Member> {
    const name = `${this.#members.size}`;
    const member: Member = { records: [], errors: [], leave: () => this.#call('leave', { member: name }) };
    this.#members.set(name, member);
    await this.#call('join', { member: name, group, topic, isolation });
    return member;
  }

  createTopic(topic: string, partitions: number, replicas: number): Promise<void> {
    return this.#call('createTopic', { topic, partitions, replicas });
  }

  growTopic(topic: string, partitions: number): Promise<void> {
    return this.#call('growTopic', { topic, partitions });
  }

  deleteTopic(topic: string): Promise<void> {
    return this.#call('deleteTopic', { topic });
  }

  listTopics(): Promise<string[]> {
    return this.#call('listTopics', {});
  }

  countPartitions(topic: string): Promise<number> {
    return this.#call('countPartitions', { topic });
  }

  #call<Result>(op: string, args: object): Promise<Result> {
    const id = this.#calls.size;
    const reply = new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject }));
    this.#child.stdin.write(`${JSON.stringify({ id, op, ...args })}\n`);
    return this.#lab.wait(op, reply as Promise<Result>, CALL_TIMEOUT_MS);
  }

  #receive(line: string): void {
    const { id, result, member: name, record, error } = JSON.parse(line);
    const [call, member] = [this.#calls.get(id), this.#members.get(name)];
    if (call && error) call.reject(new Error(error));
    else if (call) call.resolve(result);
    else if (error) member?.errors.push(error);
    else member?.records.push(convert(record, (text: string) => Buffer.from(text, 'base64')) as Received);
  }
}
