export * from './admin.js';
export * from './consumer.js';
export * from './producer.js';
