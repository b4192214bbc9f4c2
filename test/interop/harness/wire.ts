// What a cluster of either kind says of itself, asked in Kafka's protocol.
import { type BatchHeader, readBatchHeader } from '@tailrace/records';
import { WireClient } from '../../kafka/wire-client.fixture.js';

type Node = Parameters<typeof WireClient.connect>[0];

/** Of several addresses, with commas between, it takes the first that answers. */
function connect(node: Node): Promise<WireClient> {
  if (typeof node !== 'string' || !node.includes(',')) return WireClient.connect(node);
  const [first, ...others] = node.split(',');
  return WireClient.connect(first).catch(() => connect(others.join()));
}

/** One call on a connection of its own. */
export async function ask(node: Node, ...call: Parameters<WireClient['call']>) {
  const client = await connect(node);
  return client.call(...call).finally(() => client.close());
}

/** The headers of a partition's batches, markers among them. Fetch sends batches as they are stored. */
export async function storedBatches(
  address: string,
  topic: string,
  partition: number,
): Promise<BatchHeader[]> {
  const { brokers, topics } = await ask(address, 'Metadata', { topics: [{ name: topic }] }, 12);
  const { leaderId } = topics[0].partitions.find(({ partitionIndex }) => partitionIndex === partition);
  const leader = brokers.find(({ nodeId }) => nodeId === leaderId);
  const headers: BatchHeader[] = [];
  for (;;) {
    const partitions = [
      { partition, fetchOffset: headers.at(-1)?.endOffset ?? 0, partitionMaxBytes: 2 ** 24 },
    ];
    const { responses } = await ask(
      leader,
      'Fetch',
      { maxWaitMs: 0, minBytes: 0, topics: [{ topic, partitions }] },
      12,
    );
    const [{ records }] = responses[0].partitions;
    if (!records?.length) return headers;
    for (let at = 0; at < records.length; at += headers.at(-1).sizeBytes)
      headers.push(readBatchHeader(records, at));
  }
}

/** A transactional id's latest transaction, and the node that coordinates it. */
export async function describeTransaction(address: string, transactionalId: string) {
  const { coordinators } = await ask(
    address,
    'FindCoordinator',
    { keyType: 1, coordinatorKeys: [transactionalId] },
    4,
  );
  const [coordinator] = coordinators;
  const { transactionStates } = await ask(coordinator, 'DescribeTransactions', {
    transactionalIds: [transactionalId],
  });
  return { ...transactionStates[0], coordinatorId: coordinator.nodeId };
}
