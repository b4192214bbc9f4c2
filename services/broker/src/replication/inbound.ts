import { TailraceError, toWireError } from '@tailrace/errors';
import type { Delivery, ProduceResult } from '@tailrace/protocol';
import { BatchRun } from '@tailrace/records';
import type { Reconciled, ReconcileRequest, ReconcileResponse } from '@tailrace/rpc';
import type { Core } from '../core/core.js';
import { Intake, type IntakeStep, refusing } from '../core/intake.js';
import { asReadFailure } from '../core/read-failure.js';
import type { Follower } from './follower.js';
import { readStoredBatches } from './peer-copies.js';

/** The follower's end of one connection from a leading shard. */
export class Inbound {
  readonly #core: Core;
  readonly #streams = new Map<number, Follower>();

  constructor(core: Core) {
    this.#core = core;
  }

  async reconcile({ brokerEpoch, partitions, floors, wanted }: ReconcileRequest): Promise<ReconcileResponse> {
    this.#core.checkBrokerEpoch(brokerEpoch);
    const answers = partitions.map(async (request): Promise<Reconciled> => {
      const { topicId, partition, leaderEpoch, streamId } = request;
      try {
        const follower = this.#core.partitions.follower(topicId, partition, leaderEpoch);
        const endOffset = await follower.reconcile(request, () => this.#streams.delete(streamId));
        if (follower.isOn(streamId)) this.#streams.set(streamId, follower);
        const { compaction, tombstoneFloor } = follower.replica.log;
        const settledOffset = Math.max(compaction.cleanOffset, tombstoneFloor);
        return { code: 0, message: '', endOffset, settledOffset };
      } catch (error) {
        return { ...toWireError(asReadFailure(error)), endOffset: -1, settledOffset: -1 };
      }
    });
    const cleanOffsets = floors.map(
      ({ streamId, offset }) => this.#streams.get(streamId)?.learnTombstoneFloor(offset) ?? 0,
    );
    const stored =
      wanted &&
      (await readStoredBatches(this.#core.partitions.logOf(wanted.topicId, wanted.partition), wanted));
    return { partitions: await Promise.all(answers), cleanOffsets, stored };
  }

  /** A result's offset is where the follower's log ends: all synced, or with an error, where it stopped. */
  replicate(deliveries: readonly Delivery[], onDone: (results: ProduceResult[]) => void): Intake<Delivery> {
    let run: { of: Delivery; batches: BatchRun; next: Buffer | undefined } | undefined;
    const step: IntakeStep<Delivery> = (delivery, onSettled) => {
      const follower = this.#streams.get(delivery.streamId);
      if (!follower) throw new TailraceError('UNAVAILABLE', 'The stream has ended.');
      const { log } = follower.replica;
      try {
        if (run?.of !== delivery) {
          const batches = new BatchRun(delivery.batches, delivery);
          run = { of: delivery, batches, next: batches.next() };
        }
        if (run.batches.offset !== log.end.offset) {
          throw new TailraceError(
            'UNAVAILABLE',
            `The stream skips from ${log.end.offset} to ${run.batches.offset}.`,
          );
        }
        for (; run.next; run.next = run.batches.next()) {
          if (this.#core.store.mustWait(run.next.length)) return undefined;
          follower.append(run.next);
        }
      } catch (error) {
        if (!(error instanceof TailraceError)) throw error;
        follower.endStream(new TailraceError('UNAVAILABLE', 'A later batch of the stream was refused.'));
        onSettled();
        return { baseOffset: log.end.offset, error };
      }
      follower.learn(delivery);
      const result = { baseOffset: delivery.endOffset, error: undefined as TailraceError | undefined };
      follower.whenSynced(delivery.endOffset, (error) => {
        result.error = error;
        onSettled();
      });
      return result;
    };
    return new Intake(deliveries, refusing(step), onDone);
  }
}
