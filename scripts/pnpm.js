import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/**
 * Runs the pinned pnpm through npx, so that only Node and npm need be installed. Ends this process if it fails.
 * @param {string[]} args
 * @param {import('node:child_process').StdioOptions} [stdio]
 */
export function pnpm(args, stdio = 'inherit') {
  const { packageManager } = JSON.parse(readFileSync(`${ROOT}package.json`, 'utf8'));
  const { status, error } = spawnSync('npx', ['--yes', '--prefer-offline', packageManager, ...args], {
    cwd: ROOT,
    stdio,
    // npx is a batch file on Windows.
    shell: process.platform === 'win32',
    // Inside `npm install --global`, npx would inherit that flag.
    env: { ...process.env, npm_config_global: 'false', TURBO_TELEMETRY_DISABLED: '1' },
  });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}
