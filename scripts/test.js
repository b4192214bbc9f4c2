import { provideEtcd } from './etcd.js';
import { pnpm } from './pnpm.js';

provideEtcd();
pnpm(['exec', 'vitest', 'run', ...process.argv.slice(2)]);
