export { keyOf } from './payload.js';
export * from './stored-logs.js';
export * from './violation.js';
export * from './workload.js';
