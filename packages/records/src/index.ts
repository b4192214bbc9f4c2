export * from './batch-header.js';
export * from './checksum.js';
