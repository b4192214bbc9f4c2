import { Producer, type ProducerOptions } from '@tailrace/producer';
import { MAX_FRAME_BODY_BYTES } from '@tailrace/protocol';
import type { ConsumerSettings } from '../options.js';

/** A producer for what `run` writes. It connects on first use. */
export function ownProducer(
  { brokers, connectTimeoutMs, requestTimeoutMs, metadataRefreshMs, platform, security }: ConsumerSettings,
  options: Pick<ProducerOptions, 'transactionalId' | 'transactionTimeoutMs' | 'deliveryTimeoutMs'> = {},
): Producer {
  return new Producer({
    brokers,
    connectTimeoutMs,
    requestTimeoutMs,
    metadataRefreshMs,
    platform,
    ...security.options(),
    createTopics: false,
    // Its records have their context already, and whatever is active as they are sent is another's.
    traceContext: false,
    // Leaves the topic's max.message.bytes as the only limit on a record.
    maxRequestBytes: MAX_FRAME_BODY_BYTES,
    ...options,
  });
}

/** Drops what is still on its way. The records that it came from are not committed, so nothing is lost. */
export async function abandon(producer: Producer): Promise<void> {
  await producer.close({ signal: AbortSignal.abort() }).catch(() => {});
}
