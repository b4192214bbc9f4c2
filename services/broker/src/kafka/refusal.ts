// Apart from errors.ts, so that the group coordinator can use it without loading Kafka's codec.
import { TailraceError } from '@tailrace/errors';
import type { KafkaErrorName } from '@tailrace/kafka-protocol';

/** A refusal for which Kafka has a code and we have none. */
export class KafkaRefusal extends TailraceError {
  readonly kafkaName: KafkaErrorName;

  constructor(kafkaName: KafkaErrorName, message: string) {
    super('INVALID_ARGUMENT', message);
    this.kafkaName = kafkaName;
  }
}
