import { KafkaError } from '@tailrace/kafka-protocol';
import { kafkaFailure } from '../errors.js';
import type { Handler } from '../handler.js';

/** A producer that asks for a new epoch gets a new id, as in Kafka when there is no transaction. */
export const initProducerId: Handler<'InitProducerId'> = {
  versions: [0, 5],
  handle({ transactionalId, producerId, producerEpoch }, { core, remote }) {
    if (transactionalId === '' || (producerId === -1) !== (producerEpoch === -1))
      return refusal(KafkaError.INVALID_REQUEST);
    if (transactionalId !== null) {
      // The response has no room for a message. Clients give up at this code, where others make them retry.
      core.logger.warn(
        `The producer at ${remote} was refused: it set transactional.id, and transactions are not served.`,
      );
      return refusal(KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
    }
    try {
      return { producerId: core.mintProducerId(), producerEpoch: 0 };
    } catch (error) {
      return refusal(kafkaFailure(error, { UNAVAILABLE: 'COORDINATOR_LOAD_IN_PROGRESS' }).errorCode);
    }
  },
};

function refusal(errorCode: number) {
  return { errorCode, producerId: -1, producerEpoch: -1 };
}
