import { KafkaError } from '@tailrace/kafka-protocol';
import { coordinatingPartition, GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { kafkaFailure } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { type KafkaNode, NO_NODE, Nodes } from '../nodes.js';
import { KafkaRefusal } from '../refusal.js';

const TOPIC_BY_KEY_TYPE = [GROUPS_TOPIC, TRANSACTIONS_TOPIC];
const FIRST_BATCHED_VERSION = 4;
const NOWHERE = { nodeId: NO_NODE, host: '', port: -1 };

export const findCoordinator: Handler<'FindCoordinator'> = {
  versions: [0, 6],
  async handle({ key, keyType, coordinatorKeys }, context) {
    const locate = await locator(keyType, context).catch((error) => {
      const failure = kafkaFailure(error);
      const errorCode =
        error instanceof KafkaRefusal ? failure.errorCode : KafkaError.COORDINATOR_NOT_AVAILABLE;
      return () => ({ ...NOWHERE, ...failure, errorCode });
    });
    if (context.version < FIRST_BATCHED_VERSION) return locate(key);
    return { coordinators: coordinatorKeys.map((each) => ({ ...locate(each), key: each })) };
  },
};

async function locator(keyType: number, { core, listener }: RequestContext) {
  const topic = TOPIC_BY_KEY_TYPE[keyType];
  if (!topic) throw new KafkaRefusal('INVALID_REQUEST', `Keys of type ${keyType} have no coordinator.`);

  const { cluster } = core.partitions;
  const failures = await core.createMissing([topic]);
  if (failures.size > 0) throw failures.get(topic);
  const view = cluster.topicNamed(topic);
  const nodes = new Nodes(cluster, listener);
  return (key: string) => {
    const partition = view?.partitions[coordinatingPartition(key, view.topic.partitionCount)];
    return describe(topic, partition && nodes.leaderOf(partition));
  };
}

function describe(topic: string, node: KafkaNode | undefined) {
  if (node) return { nodeId: node.nodeId, host: node.host, port: node.port };
  const errorMessage = `The key's partition of ${topic} has no leader.`;
  return { ...NOWHERE, errorCode: KafkaError.COORDINATOR_NOT_AVAILABLE, errorMessage };
}
