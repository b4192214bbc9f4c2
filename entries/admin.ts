export * from '@tailrace/admin';
export * from './shared.js';
