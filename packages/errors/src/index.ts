export * from './codes.js';
export * from './invariant.js';
export * from './tailrace-error.js';
