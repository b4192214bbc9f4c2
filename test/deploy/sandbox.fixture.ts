import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
/** Node 24, etcd and Compose, from scripts/test-deploy.js. Mounted on /usr/local, they stand in for the base images. */
export const TOOLS = join(REPOSITORY, '.cache/deploy');

/** A folder that stands in for an image or a container, and how programs run in it. */
export interface Sandbox {
  root: string;
  workdir: string;
  /** `UID:GID`. */
  user: string;
  env: Record<string, string>;
  entrypoint: string[];
  cmd: string[];
  readOnly?: boolean;
}

export interface Mount {
  source: string;
  target: string;
  writable?: boolean;
}

/** What a base image gives: a system to run on, and nothing of Tailrace. */
export function baseImage(root: string): Sandbox {
  for (const folder of ['usr', 'etc', 'dev', 'proc', 'root', 'tmp', 'var/lib']) {
    mkdirSync(join(root, folder), { recursive: true });
  }
  for (const link of ['bin', 'sbin', 'lib', 'lib64']) symlinkSync(`usr/${link}`, join(root, link));
  const env = { PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' };
  return { root, workdir: '/', user: '0:0', env, entrypoint: [], cmd: [] };
}

/**
 * The command line that runs `command` with the sandbox as its root. The mounts belong to that process alone, and the
 * machine's own folders are read-only in it. Each step replaces the last, so a signal goes to `command` itself.
 */
export function inSandbox(
  { root, workdir, user, env, readOnly }: Sandbox,
  command: string[],
  mounts: Mount[] = [],
) {
  const system: Mount[] = [
    { source: root, target: '', writable: !readOnly },
    { source: '/usr', target: '/usr' },
    { source: TOOLS, target: '/usr/local' },
    { source: '/etc', target: '/etc' },
    { source: '/dev', target: '/dev' },
  ];
  const script = [
    ...[...system, ...mounts].map(
      ({ source, target, writable }) =>
        `mount --rbind -o ${writable ? 'rw' : 'ro'} '${source}' '${root}${target}'`,
    ),
    `mount -t proc proc '${root}/proc'`,
    'exec "$@"',
  ].join(' && ');
  const [uid, gid] = user.split(':');
  return [
    ...['unshare', '--mount', 'sh', '-c', script, 'sh', 'chroot', root],
    ...['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', '--pdeathsig=KILL'],
    ...['env', '-i', `--chdir=${workdir}`, ...Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ...command,
  ];
}
