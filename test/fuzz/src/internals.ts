// Decoders that their packages do not export. The paths are the same from `src/` and from `dist/`.
export { DeliveryReader } from '../../../packages/consumer/dist/delivery-reader.js';
export type { FieldSpec } from '../../../packages/kafka-protocol/dist/codec/schema.js';
export { FILE_DESCRIPTORS_BASE64 } from '../../../packages/rpc/dist/generated/descriptors.js';
export { type Checkpoint, readCheckpoint } from '../../../packages/storage/dist/checkpoint-file.js';
export { FileCache } from '../../../packages/storage/dist/file-cache.js';
export { FORMAT_VERSIONS } from '../../../packages/storage/dist/format-versions.js';
export * from '../../../packages/storage/dist/journal/entries.js';
export * from '../../../packages/storage/dist/journal/format.js';
export { type Abort, AbortFile } from '../../../packages/storage/dist/log/abort-file.js';
export { hashOf } from '../../../packages/storage/dist/log/index-file.js';
export { emptySegment, Segment } from '../../../packages/storage/dist/log/segment.js';
export { LogSet } from '../../../packages/storage/dist/log-set.js';
export { recover } from '../../../packages/storage/dist/recovery.js';
export { Replay } from '../../../packages/storage/dist/replay.js';
export { GROUP_RECORD_CODEC } from '../../../services/broker/dist/groups/records.js';
export { GroupTable } from '../../../services/broker/dist/groups/state.js';
export { admitBatch } from '../../../services/broker/dist/kafka/data/produced-batch.js';
export { decodeRecord } from '../../../services/broker/dist/machines/replay.js';
export {
  TRANSACTION_RECORD_CODEC,
  TransactionTable,
} from '../../../services/broker/dist/transactions/state.js';
export { openFileStore } from '../../../services/controller/dist/store/file/file-store.js';
