import { provideEtcd } from './etcd.js';
import { pnpm } from './pnpm.js';

provideEtcd();
pnpm(['exec', 'vitest', 'run', '--config', 'test/interop/vitest.config.ts', ...process.argv.slice(2)]);
