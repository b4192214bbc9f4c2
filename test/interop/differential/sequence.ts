import { inspect } from 'node:util';
import { type ApiName, apiByKey, type RequestInput, type ResponseOf } from '@tailrace/kafka-protocol';
import { SeededRandom } from '@tailrace/platform/simulated';
import { comparable, NAME_PREFIX, type Tree } from './comparable.js';
import { differenceFor } from './differences.js';
import { hasError, type Mismatch, mismatches } from './mismatches.js';
import { type Reply, Side } from './side.js';
import type { Trial } from './trial.js';

const CHANGES_METADATA = /^(Create|DeleteTopics|Alter|Incremental)/;
const CHANGES_NOTHING = /^(Describe|List|Find|ApiVersions|Metadata|Heartbeat|OffsetFor)|(Fetch|Describe)$/;

export interface CallOptions {
  /** What is wrong or odd about the request. Entries in the table of differences refer to these. */
  readonly mistake?: string | undefined;
  /** By default any that both brokers serve. */
  readonly version?: number | undefined;
  readonly clientId?: string;
  /** It will be sent again, after which the brokers hold the same whatever they answered now. */
  readonly isRepeated?: boolean;
}

/** A request that has gone to both brokers. */
export interface Sent<Name extends ApiName = ApiName> extends CallOptions {
  readonly api: Name;
  readonly version: number;
  readonly request: unknown;
  /** In the order of `Sequence.sides`. */
  readonly replies: readonly Promise<Reply<Name>>[];
}

/** What the brokers hold is no longer the same, so nothing further can be compared. */
export class Parted extends Error {}

type Request<Name extends ApiName> = RequestInput<Name> | ((side: Side) => RequestInput<Name>);

/** Sends each request to both brokers and compares the replies. Only Kafka's steer what comes next. */
export class Sequence {
  readonly random: SeededRandom;
  readonly sides: readonly [kafka: Side, tailrace: Side];
  readonly trial: Trial;
  /** What is going on, where an entry in the table of differences depends on it. */
  situation: string | undefined;
  readonly #title: string;
  readonly #prefix: string;
  readonly #history: string[] = [];

  constructor(trial: Trial, kind: string, seed: number) {
    this.trial = trial;
    this.random = new SeededRandom(`${kind} ${seed}`);
    this.sides = [new Side(trial.kafka), new Side(trial.tailrace)];
    this.#title = `Seed ${seed}, ${kind}`;
    this.#prefix = `${NAME_PREFIX}${seed}-${kind}-`;
  }

  /** A name for a topic or group that no other sequence uses. */
  name(suffix: string): string {
    return this.#prefix + suffix;
  }

  pick<Choice>(choices: readonly Choice[]): Choice {
    return choices[this.random.below(choices.length)] as Choice;
  }

  /** Some of the choices and at least one, in any order. */
  some<Choice>(choices: readonly Choice[]): Choice[] {
    const left = [...choices];
    const count = 1 + this.random.below(left.length);
    return Array.from({ length: count }, () => left.splice(this.random.below(left.length), 1)).flat();
  }

  /** With the given chance, one of the mistakes by name and what it changes. Otherwise neither. */
  mistake<Change>(chance: number, mistakes: Record<string, Change>): [string, Change] | [] {
    return this.random.chance(chance) ? this.pick(Object.entries(mistakes)) : [];
  }

  version(api: ApiName, atLeast = 0, atMost = Infinity): number {
    return this.pick(this.trial.versionsOf(api).filter((version) => version >= atLeast && version <= atMost));
  }

  async repeat(count: number, steps: readonly (() => Promise<unknown>)[]): Promise<void> {
    for (let step = 0; step < count; step++) await this.pick(steps)();
  }

  /** Gives Kafka's reply, in aliases, if it sent one. */
  async call<Name extends ApiName>(api: Name, request: Request<Name>, options: CallOptions = {}) {
    const [reply] = await this.compare([this.send(api, request, options)]);
    return reply;
  }

  /** For a request that is held until others have been sent. Pass it to `compare` after those. */
  send<Name extends ApiName>(api: Name, request: Request<Name>, options: CallOptions = {}): Sent<Name> {
    const version = options.version ?? this.version(api);
    const requestFor = (side: Side) => (typeof request === 'function' ? request(side) : request);
    const replies = this.sides.map((side) => side.call(api, requestFor(side), version, options.clientId));
    return { ...options, api, version, request: requestFor(this.sides[0]), replies };
  }

  async compare<Name extends ApiName>(
    sent: readonly Sent<Name>[],
  ): Promise<(ResponseOf<Name> | undefined)[]> {
    // One reply may name a member whose id only another reveals, so all are awaited before any is read.
    const replies = await Promise.all(sent.map((each) => Promise.all(each.replies)));
    if (sent.some((each) => CHANGES_METADATA.test(each.api) && !isDryRun(each))) {
      await Promise.all(this.sides.map((side) => side.broker.settle?.(side)));
    }
    return sent.map((each, index) => {
      const aliased = this.sides.map((side, at) => side.aliases.toAliases(replies[index]?.[at]));
      this.#judge(each, aliased);
      return typeof aliased[0] === 'string' ? undefined : (aliased[0] as ResponseOf<Name>);
    });
  }

  async callUnknown(apiKey: number, version: number, mistake: string): Promise<void> {
    const replies = this.sides.map((side) => side.callUnknown(apiKey, version));
    const request = { to: apiByKey(apiKey)?.name ?? apiKey };
    await this.compare([{ api: 'ApiVersions', version, request, replies, mistake }]);
  }

  fail(signature: string, details: string): void {
    const before = this.#history.slice(-12).join('\n');
    this.trial.fail(
      signature,
      `${this.#title}: ${details}\nThe last of its ${this.#history.length} requests:\n${before}`,
    );
  }

  #judge(sent: Sent, replies: unknown[]): void {
    const { api, version, mistake, request } = sent;
    const [kafka, tailrace] = this.sides.map((side, at) => comparable(api, replies[at], side, this.#prefix));
    const title = `${api} v${version}${mistake ? ` with ${mistake}` : ''}`;
    this.#history.push(`  ${title} ${show(request).slice(0, 400)}`);
    this.trial.count(sent, typeof tailrace !== 'string' && !hasError(tailrace));

    if (kafka === 'holds the request') throw new Error(`Kafka never answered ${title}.`);
    const found = mismatches(kafka, tailrace);
    const context = {
      api,
      version,
      mistake,
      situation: this.situation,
      request: request as Tree,
      replies: [kafka, tailrace] as [Tree, Tree],
    };
    const unexplained = found.filter((mismatch) => {
      const difference = differenceFor({ ...mismatch, ...context });
      if (difference) this.trial.differencesSeen.add(difference.name);
      return !difference;
    });
    if (unexplained[0]) {
      const lines = unexplained.map(
        (each) =>
          `  ${each.field} at [${each.keys}]: Kafka ${show(each.kafka)}, Tailrace ${show(each.tailrace)}`,
      );
      this.fail(
        signatureOf(sent, unexplained[0]),
        [
          title,
          ...lines,
          `Request: ${show(request)}`,
          `Kafka: ${show(replies[0])}`,
          `Tailrace: ${show(replies[1])}`,
        ].join('\n'),
      );
    }
    const mayPart = !CHANGES_NOTHING.test(api) && !isDryRun(sent) && !sent.isRepeated;
    if (mayPart && found.some(isOtherOutcome)) throw new Parted();
  }
}

/** Failures with the same signature most likely have the same cause, and are reported once. */
function signatureOf({ api, mistake }: Sent, { field, kafka, tailrace }: Mismatch): string {
  return field.endsWith('errorCode') ? `${api} ${mistake} ${kafka} ${tailrace}` : `${api} ${field}`;
}

function isDryRun({ request }: Sent): boolean {
  return (request as Tree).validateOnly === true;
}

function isOtherOutcome({ field, kafka, tailrace }: Mismatch): boolean {
  return field === '' || (field.endsWith('errorCode') && (kafka === 'NONE' || tailrace === 'NONE'));
}

function show(value: unknown): string {
  return inspect(value, { depth: null, breakLength: Infinity, compact: true, maxStringLength: 300 });
}
