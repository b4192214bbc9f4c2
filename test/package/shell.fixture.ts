import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A user's shell: nothing of the `npm run` that started these tests. */
export const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_registry)|NODE_PATH)/.test(name)),
  ),
  PATH: process.env.PATH?.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
};

export async function sh(cwd, command) {
  const { stdout } = await promisify(execFile)('sh', ['-c', command], { cwd, env }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout;
}

export function compile(app, module, files) {
  const tsc = `'${ROOT}node_modules/.bin/tsc' --strict --target es2022 --skipLibCheck false`;
  return sh(app, `${tsc} --module ${module} ${files}`);
}
