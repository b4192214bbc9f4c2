import { KafkaError } from '@tailrace/kafka-protocol';
import { GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { kafkaFailure } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { type KafkaNode, NO_NODE, Nodes } from '../nodes.js';
import { KafkaRefusal } from '../refusal.js';

const KEY_TYPES = [
  { topic: GROUPS_TOPIC, act: 'describeGroup', refusal: KafkaError.GROUP_AUTHORIZATION_FAILED },
  {
    topic: TRANSACTIONS_TOPIC,
    act: 'describeTransaction',
    refusal: KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
  },
] as const;
const FIRST_BATCHED_VERSION = 4;
const NOWHERE = { nodeId: NO_NODE, host: '', port: -1 };

export const findCoordinator: Handler<'FindCoordinator'> = {
  versions: [0, 6],
  async handle({ key, keyType, coordinatorKeys }, context) {
    const kind = KEY_TYPES[keyType];
    const locate = await locator(keyType, context).catch((error) => {
      const failure = kafkaFailure(error);
      const errorCode =
        error instanceof KafkaRefusal ? failure.errorCode : KafkaError.COORDINATOR_NOT_AVAILABLE;
      return () => ({ ...NOWHERE, ...failure, errorCode });
    });
    const answer = (each: string) =>
      !kind || context.guard.may(kind.act, each) ? locate(each) : { ...NOWHERE, errorCode: kind.refusal };
    if (context.version < FIRST_BATCHED_VERSION) return answer(key);
    return { coordinators: coordinatorKeys.map((each) => ({ ...answer(each), key: each })) };
  },
};

async function locator(keyType: number, { core, guard, listener }: RequestContext) {
  const topic = KEY_TYPES[keyType]?.topic;
  if (!topic) throw new KafkaRefusal('INVALID_REQUEST', `Keys of type ${keyType} have no coordinator.`);

  const { cluster } = core.partitions;
  const failures = await core.createMissing([topic], guard);
  if (failures.size > 0) throw failures.get(topic);
  const nodes = new Nodes(cluster, listener);
  return (key: string) => {
    const partition = cluster.partitionCoordinating(topic, key);
    return describe(topic, partition && nodes.leaderOf(partition));
  };
}

function describe(topic: string, node: KafkaNode | undefined) {
  if (node) return { nodeId: node.nodeId, host: node.host, port: node.port };
  const errorMessage = `The key's partition of ${topic} has no leader.`;
  return { ...NOWHERE, errorCode: KafkaError.COORDINATOR_NOT_AVAILABLE, errorMessage };
}
