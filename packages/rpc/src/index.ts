import type { AdminServiceDefinition } from './generated/tailrace/v1/admin.js';
import type { ControlServiceDefinition } from './generated/tailrace/v1/control.js';
import type { Service } from './service.js';

export * from './bodies.js';
export * from './call-scope.js';
export * from './candidates.js';
export * from './cluster-view.js';
export * from './data-calls.js';
export * from './generated/tailrace/v1/access.js';
export * from './generated/tailrace/v1/admin.js';
export * from './generated/tailrace/v1/cluster.js';
export * from './generated/tailrace/v1/control.js';
export * from './generated/tailrace/v1/data.js';
export * from './generated/tailrace/v1/group_records.js';
export * from './generated/tailrace/v1/groups.js';
export * from './generated/tailrace/v1/replication.js';
export * from './generated/tailrace/v1/transactions.js';
export * from './internal-topics.js';
export * from './quote.js';
export * from './service.js';
export * from './setting-table.js';
export * from './topic-config.js';
export * from './topic-rules.js';
export * from './topic-settings.js';
export * from './units.js';

export type Control = Service<typeof ControlServiceDefinition>;
export type AdminApi = Service<typeof AdminServiceDefinition>;
