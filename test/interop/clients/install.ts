import { spawnSync } from 'node:child_process';
import { copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { cached } from '../harness/cache.js';
import { compileJava, javaCommand, LOG_WARNINGS } from '../harness/java.js';

const source = (path: string) => join(import.meta.dirname, path);

if (spawnSync('kcat', ['-V']).error) throw new Error('These tests need kcat on PATH: "apt install kcat".');

const classes = await compileJava(source('java'));

const requirements = source('python/requirements.txt');
const pythonPackages = await cached('python', [requirements], (folder, lab) =>
  lab.run({
    name: 'pip',
    command: ['python3', '-m', 'pip', 'install', '--target', folder, '-r', requirements],
  }),
);

const goPrograms = await cached('go', ['go/go.mod', 'go/go.sum', 'go/driver.go'].map(source), (folder, lab) =>
  lab.run({
    name: 'go',
    command: ['go', 'build', '-C', source('go'), '-buildvcs=false', '-o', join(folder, 'driver')],
  }),
);

const manifests = ['node/package.json', 'node/npm-shrinkwrap.json'].map(source);
const nodeProject = await cached('node', manifests, async (folder, lab) => {
  for (const path of manifests) await copyFile(path, join(folder, basename(path)));
  await lab.run({
    name: 'npm',
    command: ['npm', 'ci', '--prefix', folder, '--ignore-scripts', '--no-audit'],
  });
});
const nodePackages = join(nodeProject, 'node_modules');

export const javaDriver = (groupProtocol: string) =>
  javaCommand('Driver', [groupProtocol], { classes, flags: [LOG_WARNINGS] });
export const pythonDriver = ['env', `PYTHONPATH=${pythonPackages}`, 'python3', source('python/driver.py')];
export const goDriver = [join(goPrograms, 'driver')];
export const nodeDriver = (name: string) => [
  ...['env', `NODE_PATH=${nodePackages}`],
  ...[join(nodePackages, `node-linux-${process.arch}/bin/node`), source(`node/${name}.cjs`)],
];
