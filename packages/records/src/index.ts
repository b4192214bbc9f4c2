export * from './batch-builder.js';
export { batchChecksum, readIntactHeader, validateBatch } from './batch-checks.js';
export * from './batch-header.js';
export * from './batch-reader.js';
export * from './batch-run.js';
export * from './checksum.js';
export { COMPRESSIONS, type Compression } from './compression/codecs.js';
export * from './key-hash.js';
export * from './record-draft.js';
