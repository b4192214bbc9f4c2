export * from './access-view.js';
export * from './acl-table.js';
export * from './passwords.js';
export * from './principal.js';
export * from './scram-client.js';
export { MAX_ITERATIONS, MIN_ITERATIONS, type SaslMechanism, SCRAM_MECHANISMS } from './scram-keys.js';
export * from './scram-server.js';
export * from './service-security.js';
export * from './service-tls.js';
