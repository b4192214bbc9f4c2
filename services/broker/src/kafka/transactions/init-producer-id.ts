import { KafkaError } from '@tailrace/kafka-protocol';
import type { Handler } from '../handler.js';
import { fencingNames, transactionErrorCode } from './failures.js';
import { fieldsOf, producerOf } from './producer.js';

const FIRST_VERSION_WITH_FENCED = 4;

/** Version 6 is for two-phase commit, which is not served. Clients that want it fail for the lack of that version. */
export const initProducerId: Handler<'InitProducerId'> = {
  versions: [0, 5],
  async handle(request, { core, guard, version }) {
    const { transactionalId, transactionTimeoutMs: timeoutMs, producerId, producerEpoch } = request;
    if ((producerId === -1) !== (producerEpoch === -1)) return refusal(KafkaError.INVALID_REQUEST);
    try {
      if (transactionalId === null) guard.requireProducerId();
      else guard.require('transact', transactionalId);
      // As in Kafka, a producer without transactions that asks for a new epoch gets a new id.
      if (transactionalId === null) return { producerId: core.mintProducerId(), producerEpoch: 0 };
      const current = producerId === -1 ? undefined : producerOf({ ...request, transactionalId });
      const { producer } = await core.transactions.init({
        transactionalId,
        timeoutMs,
        instance: '',
        current,
      });
      return fieldsOf(producer);
    } catch (error) {
      return refusal(transactionErrorCode(error, fencingNames(version, FIRST_VERSION_WITH_FENCED)));
    }
  },
};

function refusal(errorCode: number) {
  return { errorCode, producerId: -1, producerEpoch: -1 };
}
