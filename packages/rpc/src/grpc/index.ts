export * from './check-health.js';
export * from './client.js';
export * from './server.js';
