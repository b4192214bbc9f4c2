import { pnpm } from './pnpm.js';

pnpm(['exec', 'turbo', 'run', 'typecheck', '--output-logs=errors-only']);
pnpm(['exec', 'tsc', '--project', 'scripts']);
pnpm(['exec', 'tsc', '--project', 'examples']);
