// Provides what stands in for Docker and the base images, and Prometheus, then runs test/deploy.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { DEBIAN_PROGRAMS, unpackDebian } from './debian.js';
import { pnpm, ROOT } from './pnpm.js';

const TOOLS = join(ROOT, '.cache', 'deploy');
const PROMETHEUS = join(ROOT, '.cache', 'prometheus');
const PACKAGES = ['docker-compose', 'etcd', 'nodejs=24'];

if (!['docker-compose', 'etcd', 'node'].every((program) => existsSync(join(TOOLS, 'bin', program)))) {
  console.error(`Installing ${PACKAGES.join(', ')} into ${TOOLS}, with micromamba.`);
  const flags = ['--yes', '--quiet', '--prefix', TOOLS, '--channel', 'conda-forge'];
  execFileSync('micromamba', ['create', ...flags, ...PACKAGES], { stdio: 'inherit' });
}
// conda-forge's build lacks promtool.
if (!existsSync(join(PROMETHEUS, DEBIAN_PROGRAMS, 'promtool'))) unpackDebian(['prometheus'], PROMETHEUS);
process.env.PATH = `${join(PROMETHEUS, DEBIAN_PROGRAMS)}${delimiter}${process.env.PATH}`;
pnpm(['exec', 'vitest', 'run', '--config', 'test/deploy/vitest.config.ts']);
