export type { Cluster, IssuedCertificate } from './cluster.js';
export type { ClusterOptions, SecurityOptions } from './options.js';
export { startCluster } from './start-cluster.js';
