import { delimiter } from 'node:path';
import { provideEtcd } from './etcd.js';
import { pnpm } from './pnpm.js';

const etcdFolder = provideEtcd();
if (etcdFolder) process.env.PATH = `${etcdFolder}${delimiter}${process.env.PATH}`;
pnpm(['exec', 'vitest', 'run', ...process.argv.slice(2)]);
