export type { StoredRun } from './dump.js';
export type { Finding } from './finding.js';
export { StoppedDirectory } from './stopped-directory.js';
