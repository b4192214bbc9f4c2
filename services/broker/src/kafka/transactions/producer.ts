import type { TransactionalProducer } from '@tailrace/rpc';

export function producerOf(request: {
  transactionalId: string;
  producerId: number;
  producerEpoch: number;
}): TransactionalProducer {
  const { transactionalId, producerId, producerEpoch: epoch } = request;
  return { transactionalId, producerId, epoch };
}

/** Kafka's fields for a producer that the coordinator has given. */
export function fieldsOf(producer: TransactionalProducer | undefined) {
  const { producerId, epoch } = producer as TransactionalProducer;
  return { producerId, producerEpoch: epoch };
}
