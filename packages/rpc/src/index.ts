import type { ControlServiceDefinition } from './generated/tailrace/v1/control.js';
import type { Service } from './service.js';

export * from './cluster-view.js';
export * from './data-calls.js';
export * from './generated/tailrace/v1/cluster.js';
export * from './generated/tailrace/v1/control.js';
export * from './generated/tailrace/v1/data.js';
export * from './service.js';
export * from './topic-settings.js';

export type Control = Service<typeof ControlServiceDefinition>;
