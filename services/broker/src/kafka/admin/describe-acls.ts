import { KafkaError } from '@tailrace/kafka-protocol';
import type { Handler } from '../handler.js';

/** MirrorMaker and UIs ask, and go on without ACLs only when given this code. */
export const describeAcls: Handler<'DescribeAcls'> = {
  versions: [1, 3],
  handle: () => ({
    errorCode: KafkaError.SECURITY_DISABLED,
    errorMessage: 'This cluster has no access control.',
    resources: [],
  }),
};
