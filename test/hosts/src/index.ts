export * from './namespace.js';
export * from './network.js';
export * from './program.js';
