import type { Targets } from '../target.js';
import { BATCH_TARGETS } from './batches.js';
import { INDEX_TARGETS } from './indexes.js';
import { KAFKA_TARGETS } from './kafka.js';
import { NATIVE_TARGETS } from './native.js';
import { PROTOBUF_TARGETS } from './protobuf.js';
import { RECOVERY_TARGETS } from './recovery.js';
import { SASL_TARGETS } from './sasl.js';
import { STATE_FILE_TARGETS } from './state-files.js';

export const TARGETS: Targets = {
  ...NATIVE_TARGETS,
  ...PROTOBUF_TARGETS,
  ...KAFKA_TARGETS,
  ...SASL_TARGETS,
  ...BATCH_TARGETS,
  ...RECOVERY_TARGETS,
  ...STATE_FILE_TARGETS,
  ...INDEX_TARGETS,
};
