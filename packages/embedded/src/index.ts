export type { Cluster } from './cluster.js';
export type { ClusterOptions } from './options.js';
export { startCluster } from './start-cluster.js';
