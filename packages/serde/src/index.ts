export * from './decode-record.js';
export * from './serdes.js';
