import { KafkaError } from '@tailrace/kafka-protocol';
import { coordinatingPartition, GROUPS_TOPIC } from '@tailrace/rpc';
import { kafkaFailure } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { type KafkaNode, NO_NODE, Nodes } from '../nodes.js';
import { KafkaRefusal } from '../refusal.js';

const GROUP_KEY = 0;
const TRANSACTION_KEY = 1;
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
  // The one code at which Kafka's producers give up at once and name the transactional id.
  if (keyType === TRANSACTION_KEY)
    throw new KafkaRefusal(
      'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
      'Tailrace has no transactions. Unset transactional.id.',
    );
  if (keyType !== GROUP_KEY)
    throw new KafkaRefusal('INVALID_REQUEST', `Keys of type ${keyType} have no coordinator.`);

  const { cluster } = core.partitions;
  const failures = await core.createMissing([GROUPS_TOPIC]);
  if (failures.size > 0) throw failures.get(GROUPS_TOPIC);
  const view = cluster.topicNamed(GROUPS_TOPIC);
  const nodes = new Nodes(cluster, listener);
  return (group: string) => {
    const partition = view?.partitions[coordinatingPartition(group, view.topic.partitionCount)];
    return describe(partition && nodes.leaderOf(partition));
  };
}

function describe(node: KafkaNode | undefined) {
  if (node) return { nodeId: node.nodeId, host: node.host, port: node.port };
  const errorMessage = `The group's partition of ${GROUPS_TOPIC} has no leader.`;
  return { ...NOWHERE, errorCode: KafkaError.COORDINATOR_NOT_AVAILABLE, errorMessage };
}
