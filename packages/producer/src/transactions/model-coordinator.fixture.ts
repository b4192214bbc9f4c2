import { TailraceError, toWireError } from '@tailrace/errors';
import { DataCalls, TransactionOutcome } from '@tailrace/rpc';

export const modelError = (code) => new TailraceError(code, `The model says ${code}.`);

/** The coordinator of one transactional id, and of every group. */
export class ModelCoordinator {
  producer = { transactionalId: 'id', producerId: 1000, epoch: -1 };
  /** Every request: `{ call, ...fields }`. */
  requests = [];
  /** By epoch. */
  outcomes = new Map();
  /** For a request: `{ refuse: code }` does nothing, and `{ hide: code }` acts and then answers with the code. */
  fault = (_request) => undefined;
  replyDelayMs = (_request) => 1;
  /** For a partition of a commit of offsets: a code to refuse it with. */
  offsetFault = (_partition) => undefined;

  #instance: string | undefined;
  #firstEpoch = 0;
  #isOpen = false;

  calls = new Map([
    [DataCalls.transactionInit, { call: 'init', serve: (request) => this.init(request) }],
    [DataCalls.transactionEnd, { call: 'end', serve: (request) => this.#end(request) }],
    [DataCalls.transactionOffsets, { call: 'offsets', serve: (request) => this.#offsets(request) }],
  ] as const);

  get ends() {
    return this.requests
      .filter(({ call }) => call === 'end')
      .map(({ commit }) => (commit ? 'commit' : 'abort'));
  }

  hasCommitted(epoch) {
    return this.outcomes.get(epoch) === TransactionOutcome.TRANSACTION_OUTCOME_COMMITTED;
  }

  init({ instance }) {
    if (instance !== this.#instance) {
      this.retire('ABORTED');
      this.#instance = instance;
      this.#firstEpoch = this.producer.epoch;
    }
    return { producer: this.producer };
  }

  retire(outcome) {
    this.outcomes.set(this.producer.epoch, TransactionOutcome[`TRANSACTION_OUTCOME_${outcome}`]);
    this.producer = { ...this.producer, epoch: this.producer.epoch + 1 };
    this.#isOpen = false;
  }

  /** False if the epoch is over. */
  enlist(epoch) {
    this.#isOpen ||= epoch === this.producer.epoch;
    return epoch === this.producer.epoch;
  }

  #end({ producer: { epoch }, commit }) {
    if (epoch < this.#firstEpoch || epoch < this.producer.epoch - 1) throw modelError('PRODUCER_FENCED');
    if (epoch === this.producer.epoch) {
      if (commit && !this.#isOpen) throw modelError('INVALID_TRANSACTION_STATE');
      this.retire(commit ? 'COMMITTED' : 'ABORTED');
    }
    return { outcome: this.outcomes.get(epoch), next: this.producer };
  }

  #offsets({ producer, commit }) {
    if (!this.enlist(producer.epoch)) throw modelError('PRODUCER_FENCED');
    const codes = commit.partitions.map(this.offsetFault);
    return { partitions: codes.map((code) => ({ failure: code && toWireError(modelError(code)) })) };
  }
}
