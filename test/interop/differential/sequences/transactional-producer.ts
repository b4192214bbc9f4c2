import { buildBatch, sealBatch } from '@tailrace/records';
import type { CallOptions, Sequence } from '../sequence.js';
import type { Side } from '../side.js';
import { someCompression, someRecords } from './batches.js';
import type { Group } from './group-steps.js';
import { byTopic, type Place, placesOf, TIMEOUT_MS, wrongPlaces } from './known-topics.js';
import type { Log } from './producing.js';
import { NEWER_VERSIONS, transactionStateAt, untilEnded } from './transaction-state.js';

export type Protocol = 'older' | 'newer';

const MAX_TIMEOUT_MS = 900_000;
const NO_PRODUCER = { producerId: -1, producerEpoch: -1 };

interface Identity {
  readonly transactionalId: string;
  readonly producerId: number;
  readonly producerEpoch: number;
}

interface Write {
  readonly log: Log;
  readonly as: Identity;
  readonly sequence: number;
  readonly count: number;
  readonly batch: Buffer;
}

/** One transactional id, with a group of its own. Each public method is a step. */
export class TransactionalProducer {
  readonly #s: Sequence;
  readonly #protocol: Protocol;
  readonly #logs: Log[];
  readonly #group: Group;
  #self: Identity;
  /** What the older protocol has added to the open transaction. */
  readonly #added = new Set<Log | Group>();
  /** The next in each log and epoch. */
  readonly #sequences = new Map<string, number>();
  #lastWrite: Write | undefined;

  constructor(s: Sequence, protocol: Protocol, logs: Log[], group: Group) {
    this.#s = s;
    this.#protocol = protocol;
    this.#logs = logs;
    this.#group = group;
    this.#self = { transactionalId: group.groupId, ...NO_PRODUCER };
  }

  get identity(): Identity {
    return this.#self;
  }

  /** A successor takes the id, or the producer asks for a new epoch. */
  async init(transactionTimeoutMs = MAX_TIMEOUT_MS, resumes = false): Promise<void> {
    const s = this.#s;
    const request = { ...this.#self, ...(!resumes && NO_PRODUCER), transactionTimeoutMs };
    const version = s.version('InitProducerId', resumes ? 3 : 0);
    const isOpen = (await transactionStateAt(s.sides[0], request.transactionalId)) === 'Ongoing';
    if (isOpen) {
      await s.call('InitProducerId', request, { version, mistake: 'a transaction open', isRepeated: true });
      await this.#untilEnded();
    }
    this.#adopt(await s.call('InitProducerId', request, { version }));
    if (resumes && s.random.chance(0.5))
      this.#adopt(await s.call('InitProducerId', request, { version, mistake: 'a repeat' }));
  }

  async replace(): Promise<void> {
    const zombie = this.#self;
    await this.init();
    for (let count = 0; count < 3; count++) await this.#misstep(zombie, 'a replaced producer');
  }

  async initWrongly(): Promise<void> {
    const [mistake, transactionTimeoutMs] = this.#s.mistake(1, {
      'no timeout': this.#s.pick([0, -1]),
      'too long a timeout': MAX_TIMEOUT_MS + 1,
    });
    const request = { ...this.#self, transactionTimeoutMs: transactionTimeoutMs as number };
    await this.#s.call('InitProducerId', request, { mistake });
  }

  async impersonate(): Promise<void> {
    const { producerEpoch } = this.#self;
    const [mistake, change] = this.#s.mistake<Partial<Identity>>(1, {
      'an epoch from the future': { producerEpoch: producerEpoch + 5 },
      'the id of another producer': { producerId: 2 ** 40 },
      'an unknown transactional id': { transactionalId: this.#s.name('unknown') },
    });
    await this.#misstep({ ...this.#self, ...change }, mistake as string);
  }

  async write(): Promise<void> {
    const s = this.#s;
    const log = s.pick(this.#logs);
    const forgets = this.#protocol === 'older' && !this.#added.has(log) && s.random.chance(0.15);
    if (this.#protocol === 'older' && !forgets) await this.#add([log, ...s.some(this.#logs).slice(2)]);
    const write = this.#writeTo(log, this.#self);
    if (!(await this.#send(write, forgets ? 'a partition that was not added' : undefined))) return;
    this.#lastWrite = write;
    if (s.random.chance(0.15)) await this.#send(write, 'a repeat of the last batch');
    if (s.random.chance(0.1))
      await this.#send({ ...write, sequence: write.sequence + 99 }, 'a gap in the sequence');
  }

  async addWrongly(): Promise<void> {
    const log = this.#s.pick(this.#logs);
    const [mistake, place] = this.#s.mistake(1, wrongPlaces(this.#s, log.topic));
    await this.#add([log, place as Place], this.#self, mistake);
  }

  async commitOffsets(): Promise<void> {
    const s = this.#s;
    const forgets = this.#protocol === 'older' && !this.#added.has(this.#group) && s.random.chance(0.15);
    if (this.#protocol === 'older' && !forgets) await this.#addGroup(this.#self);
    await this.#sendOffsets(this.#self, forgets ? 'a group that was not added' : undefined);
  }

  /** With or without an open transaction, and then perhaps messages that arrive late. */
  async end(): Promise<void> {
    const s = this.#s;
    const [as, committed, write] = [this.#self, s.random.chance(0.5), this.#lastWrite];
    if (!(await this.#end(as, committed))) return;
    if (s.random.chance(0.3)) await this.#end(as, committed, 'a repeat');
    if (s.random.chance(0.2)) await this.#end(as, !committed, 'the other outcome');
    if (s.random.chance(0.3)) await this.#send(this.#writeTo(s.pick(this.#logs), as), 'a late batch');
    // In the older protocol, Kafka would then refuse the producer's next batch for coming after this one.
    if (write && this.#protocol === 'newer' && s.random.chance(0.3))
      await this.#send(write, 'a late repeat of a batch');
    if (s.random.chance(0.2)) await this.#sendOffsets(as, 'late offsets');
  }

  /** No batch is sent, since it would race with the timeout. */
  async timeOut(): Promise<void> {
    const s = this.#s;
    await this.init(1);
    await this.#add(s.some(this.#logs));
    await this.#untilEnded();
    const [as, mistake] = [this.#self, 'a transaction that timed out'];
    await this.#send(this.#writeTo(s.pick(this.#logs), as), mistake);
    await this.#end(as, s.random.chance(0.5), mistake);
    await this.init(MAX_TIMEOUT_MS, s.random.chance(0.7));
  }

  /** After this the logs differ. */
  async writeWithoutReplicas(): Promise<void> {
    const log = this.#s.pick(this.#logs);
    await this.#add([log]);
    await this.#send(this.#writeTo(log, this.#self), 'a transaction with acks of 1', 1);
  }

  #misstep(as: Identity, mistake: string): Promise<unknown> {
    const s = this.#s;
    const resume = () =>
      s.call(
        'InitProducerId',
        { ...as, transactionTimeoutMs: MAX_TIMEOUT_MS },
        { mistake, version: s.version('InitProducerId', 3) },
      );
    // Kafka aborts an open transaction before it looks at the epoch.
    const mayResume = mistake === 'a replaced producer';
    // Nor does it look at the transactional id once the group is in the transaction.
    const mayCommit = as.transactionalId === this.#self.transactionalId;
    return s.pick<() => Promise<unknown>>([
      () => this.#send(this.#writeTo(s.pick(this.#logs), as), mistake),
      () => this.#add([s.pick(this.#logs)], as, mistake),
      () => this.#addGroup(as, mistake),
      () => this.#end(as, s.random.chance(0.5), mistake),
      ...(mayResume ? [resume] : []),
      ...(mayCommit ? [() => this.#sendOffsets(as, mistake)] : []),
    ])();
  }

  async #add(places: Place[], as = this.#self, mistake?: string): Promise<void> {
    const topics = byTopic([...new Set(places)], ({ partition }) => partition);
    await this.#s.call('AddPartitionsToTxn', { ...as, topics }, { mistake });
    if (!mistake) for (const place of places) this.#added.add(place as Log);
  }

  async #addGroup(as: Identity, mistake?: string): Promise<void> {
    await this.#s.call('AddOffsetsToTxn', { ...as, groupId: this.#group.groupId }, { mistake });
    if (!mistake) this.#added.add(this.#group);
  }

  #writeTo(log: Log, as: Identity): Write {
    const records = someRecords(this.#s);
    const batch = buildBatch(records, { compression: someCompression(this.#s), transactional: true });
    // Kafka remembers the lowest sequence that it has refused, and would then refuse the producer's own next batch.
    const producerEpoch = Math.min(as.producerEpoch, this.#self.producerEpoch);
    const sequence = this.#sequences.get(keyOf(log, { ...as, producerEpoch })) ?? 0;
    return { log, as, sequence, count: records.length, batch };
  }

  async #send({ log, as, sequence, count, batch }: Write, mistake?: string, acks = -1): Promise<boolean> {
    const request = ({ aliases }: Side) => {
      const producerId = aliases.producers.idOf(as.producerId);
      const records = sealBatch(Buffer.from(batch), producerId, as.producerEpoch, sequence);
      const topicData = [{ ...log.topic, partitionData: [{ index: log.partition, records }] }];
      return { transactionalId: as.transactionalId, acks, timeoutMs: TIMEOUT_MS, topicData };
    };
    const reply = await this.#s.call('Produce', request, this.#options('Produce', mistake));
    const result = reply?.responses[0]?.partitionResponses[0];
    if (result?.errorCode !== 0) return false;
    this.#sequences.set(keyOf(log, as), sequence + count);
    log.endOffset = Math.max(log.endOffset, result.baseOffset + count);
    return true;
  }

  #sendOffsets(as: Identity, otherMistake?: string) {
    const s = this.#s;
    const { groupId, topics: known } = this.#group;
    const [placeMistake, wrong] = s.mistake(otherMistake ? 0 : 0.2, wrongPlaces(s, s.pick(known)));
    const topics = byTopic([...s.some(placesOf(known)), ...(wrong ? [wrong] : [])], ({ partition }) => ({
      partitionIndex: partition,
      committedOffset: s.random.below(1000),
      committedLeaderEpoch: s.pick([-1, 3]),
      committedMetadata: s.pick(['', null, 'naïve']),
    }));
    const [mistake = otherMistake ?? placeMistake, member] = s.mistake(otherMistake || wrong ? 0 : 0.15, {
      'a member of no group': { memberId: 'stranger#', generationIdOrMemberEpoch: 1 },
    });
    const request = { ...as, groupId, topics, ...member };
    return s.call('TxnOffsetCommit', request, this.#options('TxnOffsetCommit', mistake));
  }

  async #end(as: Identity, committed: boolean, mistake?: string): Promise<boolean> {
    const reply = await this.#s.call('EndTxn', { ...as, committed }, this.#options('EndTxn', mistake));
    if (reply?.errorCode !== 0) return false;
    await this.#untilEnded();
    this.#adopt(reply);
    return true;
  }

  #options(api: keyof typeof NEWER_VERSIONS, mistake: string | undefined): CallOptions {
    const first = NEWER_VERSIONS[api];
    const version =
      this.#protocol === 'newer' ? this.#s.version(api, first) : this.#s.version(api, 0, first - 1);
    return { version, mistake };
  }

  #adopt(reply: Omit<Identity, 'transactionalId'> | undefined): void {
    this.#added.clear();
    this.#lastWrite = undefined;
    if (!reply || reply.producerId < 0) return;
    this.#self = { ...this.#self, producerId: reply.producerId, producerEpoch: reply.producerEpoch };
  }

  async #untilEnded(): Promise<void> {
    await untilEnded(this.#s, this.#self.transactionalId);
    const [kafka] = this.#s.sides;
    for (const log of this.#logs) {
      const topics = byTopic([log], ({ partition }) => ({ partitionIndex: partition, timestamp: -1 }));
      const reply = await kafka.ask('ListOffsets', { replicaId: -1, topics }, 1);
      log.endOffset = reply.topics[0]?.partitions[0]?.offset as number;
    }
  }
}

function keyOf({ partition }: Log, { producerId, producerEpoch }: Identity): string {
  return `${partition}/${producerId}/${producerEpoch}`;
}
