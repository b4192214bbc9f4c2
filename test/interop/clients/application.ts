import { expect } from 'vitest';
import type { Driver, Member, Received } from './driver.js';
import { eventually } from './native.js';
import { record } from './samples.js';

export const PARTITIONS = 6;

/** Enough keys that every client's partitioner reaches every partition. */
export const ROUND_RECORDS = 60;

export const numbersOf = (records: Received[]) => records.map(({ value }) => Number(value));
export const sorted = (numbers: number[]) => numbers.toSorted((a, b) => a - b);

/** A producer of numbered records and a group that reads them, both on one Kafka client. */
export class Application {
  readonly acknowledged: number[] = [];
  readonly sendErrors: string[] = [];
  readonly members: Member[] = [];
  #sentCount = 0;

  constructor(
    readonly driver: Driver,
    readonly topic: string,
    readonly group: string,
  ) {}

  /** Gives the numbers that were acknowledged. */
  async sendRound(): Promise<number[]> {
    const numbers = Array.from({ length: ROUND_RECORDS }, () => this.#sentCount++);
    const records = numbers.map((number) => record(`key${number % ROUND_RECORDS}`, `${number}`));
    const errors = await this.driver.produce(this.topic, records);
    const acknowledged = numbers.filter((_, index) => errors[index] === null);
    this.acknowledged.push(...acknowledged);
    this.sendErrors.push(...errors.filter((error) => error !== null));
    return acknowledged;
  }

  async join(): Promise<Member> {
    const member = await this.driver.join(this.group, this.topic);
    this.members.push(member);
    return member;
  }

  /** Waits until each number has been read, and gives what each member read of them. */
  read(numbers: number[]): Promise<Received[][]> {
    const wanted = new Set(numbers);
    return eventually(() => {
      const byMember = this.members.map(({ records }) =>
        records.filter(({ value }) => wanted.has(Number(value))),
      );
      const seen = new Set(numbersOf(byMember.flat()));
      expect(seen.size, 'records that the group has read').toBe(wanted.size);
      return byMember;
    });
  }

  /** Sends rounds until every one of these members gets a share of one, and gives the partitions of each. */
  shareAmong(members: Member[]): Promise<number[][]> {
    return eventually(async () => {
      const byMember = await this.read(await this.sendRound());
      const shares = members.map((member) =>
        sorted([...new Set(byMember[this.members.indexOf(member)]?.map(({ partition }) => partition))]),
      );
      expect(sorted(shares.flat())).toEqual([...Array(PARTITIONS).keys()]);
      expect(shares.map(({ length }) => length)).toEqual(members.map(() => PARTITIONS / members.length));
      return shares;
    });
  }

  get readErrors(): string[] {
    return this.members.flatMap(({ errors }) => errors);
  }
}
