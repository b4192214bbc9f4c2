export * from '@tailrace/consumer';
export * from '@tailrace/serde';
export * from './shared.js';
