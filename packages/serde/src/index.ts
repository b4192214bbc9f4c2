export * from './decode-record.js';
export * from './encode-field.js';
export * from './serdes.js';
