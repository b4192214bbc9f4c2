export { Controller } from './controller.js';
export type { ControllerOptions } from './controller-options.js';
export * from './start-controller.js';
export * from './store/etcd/etcd-store.js';
export * from './store/file/file-store.js';
export type * from './store/metadata-store.js';
