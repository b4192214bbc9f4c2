import { APIS, type ApiName } from '@tailrace/kafka-protocol';
import type { Sequence } from '../sequence.js';

/** What a client asks before it has a topic or a group. */
export function cluster(s: Sequence): Promise<void> {
  return s.repeat(
    25,
    [apiVersions, unknownVersion, describeCluster, findCoordinator, initProducerId].map(
      (step) => () => step(s),
    ),
  );
}

function apiVersions(s: Sequence) {
  const [mistake, change] = s.mistake(0.3, {
    'a malformed software name': { clientSoftwareName: 'no spaces!' },
    'no software version': { clientSoftwareVersion: '' },
    'another cluster': { clusterId: 'A'.repeat(22), nodeId: 1 },
    'a node and no cluster': { nodeId: 1 },
  });
  return s.call(
    'ApiVersions',
    { clientSoftwareName: 'test', clientSoftwareVersion: '1.0', ...change },
    { mistake },
  );
}

function unknownVersion(s: Sequence) {
  const { key, minVersion, maxVersion } = APIS[s.pick(Object.keys(APIS) as ApiName[])];
  const [mistake, [apiKey, version]] = s.pick(
    Object.entries<[number, number]>({
      'a future version of ApiVersions': [APIS.ApiVersions.key, 100],
      'a future version': [key, maxVersion + 10],
      'a retired version': [key, minVersion - 1],
      'an unknown API': [999, 0],
    }),
  );
  return s.callUnknown(apiKey, version, mistake);
}

function describeCluster(s: Sequence) {
  const [mistake, endpointType = 1] = s.mistake(0.3, {
    "the controllers' endpoint": 2,
    'an unknown endpoint': 9,
  });
  const request = {
    endpointType,
    includeClusterAuthorizedOperations: s.random.chance(0.3),
    includeFencedBrokers: s.random.chance(0.5),
  };
  return s.call('DescribeCluster', request, { mistake });
}

function findCoordinator(s: Sequence) {
  const [mistake, change] = s.mistake(0.3, {
    'an empty key': { key: '', coordinatorKeys: [''] },
    'no keys': { coordinatorKeys: [] },
    'a repeated key': { coordinatorKeys: ['a', 'a'] },
    'an unknown key type': { keyType: 9 },
  });
  return s.call(
    'FindCoordinator',
    { key: 'a', keyType: s.pick([0, 1]), coordinatorKeys: s.some(['a', 'b', 'ü']), ...change },
    { mistake },
  );
}

function initProducerId(s: Sequence) {
  const [mistake, change] = s.mistake(0.5, {
    'an empty transactional id': { transactionalId: '' },
    'an id and no epoch': { producerId: 5 },
    'an epoch and no id': { producerEpoch: 5 },
    'an id that was never given': { producerId: 5, producerEpoch: 5 },
  });
  return s.call('InitProducerId', { transactionTimeoutMs: s.pick([-1, 60_000]), ...change }, { mistake });
}
