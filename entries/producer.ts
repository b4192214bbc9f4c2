export * from '@tailrace/producer';
export * from '@tailrace/serde';
export * from './shared.js';
