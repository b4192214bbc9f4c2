// Installs, compiles every package and bundles the `tailrace` package. It starts with nothing installed.
import { pnpm } from './pnpm.js';

// Progress goes to standard error, since `npm pack` prints its result on standard output.
/** @type {import('node:child_process').StdioOptions} */
const stdio = ['ignore', 2, 2];

// npm fills node_modules in its own layout before it prepares a git dependency, and pnpm has to replace that.
pnpm(['install', '--frozen-lockfile', '--prod=false', '--config.confirm-modules-purge=false'], stdio);
pnpm(['exec', 'turbo', 'run', 'build', '--output-logs=errors-only'], stdio);

const { bundle } = await import('./bundle.js');
await bundle();
