import { pnpm } from './pnpm.js';

pnpm(['exec', 'biome', 'check', '--error-on-warnings']);
pnpm(['--filter', '@tailrace/rpc', 'exec', 'buf', 'lint']);
await import('./check-imports.js');
