import { KafkaError } from '@tailrace/kafka-protocol';
import type { Handler } from '../handler.js';
import { kafkaClusterId, Nodes } from '../nodes.js';
import { clusterOperations } from '../operations.js';

const EndpointType = { brokers: 1, controllers: 2 } as const;

export const describeCluster: Handler<'DescribeCluster'> = {
  versions: [0, 2],
  handle({ endpointType, includeFencedBrokers, includeClusterAuthorizedOperations }, context) {
    const { core, listener } = context;
    if (endpointType !== EndpointType.brokers) {
      const name =
        endpointType === EndpointType.controllers ? 'MISMATCHED_ENDPOINT_TYPE' : 'UNSUPPORTED_ENDPOINT_TYPE';
      const errorMessage = "Only brokers speak Kafka's protocol. Give this address as a bootstrap server.";
      return { errorCode: KafkaError[name], errorMessage, clusterId: '', brokers: [] };
    }
    const nodes = new Nodes(core.partitions.cluster, listener);
    return {
      clusterId: kafkaClusterId(core.membership.clusterId),
      controllerId: nodes.controllerId(core.brokerId),
      brokers: (includeFencedBrokers ? nodes.all : nodes.live).map(({ nodeId, host, port, rack, live }) => ({
        brokerId: nodeId,
        host,
        port,
        rack,
        isFenced: !live,
      })),
      ...(includeClusterAuthorizedOperations && { clusterAuthorizedOperations: clusterOperations(context) }),
    };
  },
};
