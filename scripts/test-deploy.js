// Provides what stands in for Docker and the base images, then runs test/deploy.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pnpm, ROOT } from './pnpm.js';

const TOOLS = join(ROOT, '.cache', 'deploy');
const PACKAGES = ['docker-compose', 'etcd', 'nodejs=24'];

if (!['docker-compose', 'etcd', 'node'].every((program) => existsSync(join(TOOLS, 'bin', program)))) {
  console.error(`Installing ${PACKAGES.join(', ')} into ${TOOLS}, with micromamba.`);
  const flags = ['--yes', '--quiet', '--prefix', TOOLS, '--channel', 'conda-forge'];
  execFileSync('micromamba', ['create', ...flags, ...PACKAGES], { stdio: 'inherit' });
}
pnpm(['exec', 'vitest', 'run', '--config', 'test/deploy/vitest.config.ts']);
