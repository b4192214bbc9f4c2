export * from './access-view.js';
export * from './acl-table.js';
export * from './principal.js';
export * from './service-security.js';
export * from './service-tls.js';
