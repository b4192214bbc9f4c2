export * from './codes.js';
export * from './did-you-mean.js';
export * from './invariant.js';
export * from './printable.js';
export * from './tailrace-error.js';
export * from './unknown-format.js';
