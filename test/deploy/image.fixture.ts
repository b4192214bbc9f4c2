// Carries out a Dockerfile with no Docker engine. It knows the instructions that ours uses, and refuses any other.
import { cpSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { run } from '@tailrace/hosts';
import { baseImage, inSandbox, type Sandbox } from './sandbox.fixture.js';

export async function buildImage(build: { context: string; dockerfile: string }, folder: string) {
  const context = join(folder, 'context');
  copyContext(build.context, context);
  const stages = new Map<string, Sandbox>();
  let stage: Sandbox;

  for (const [instruction, text] of instructionsOf(resolve(build.context, build.dockerfile))) {
    const words = text.split(/\s+/);
    switch (instruction) {
      case 'FROM':
        stage = baseImage(join(folder, `stage-${stages.size}`));
        stages.set(words[2] ?? String(stages.size), stage);
        await checkBase(stage, words[0]);
        break;
      case 'WORKDIR':
        stage.workdir = resolve(stage.workdir, text);
        mkdirSync(join(stage.root, stage.workdir), { recursive: true });
        break;
      case 'COPY': {
        const from = /^--from=(.+)/.exec(words[0])?.[1];
        copy(from ? stages.get(from).root : context, words.slice(from ? 1 : 0, -1), stage, words.at(-1));
        break;
      }
      case 'RUN':
        await runStep(stage, text);
        break;
      case 'ENV':
        for (const [name, value] of words.map((word) => word.split('='))) {
          stage.env[name] = value.replace(/\$(\w+)/g, (_, other) => stage.env[other] ?? '');
        }
        break;
      case 'USER':
        stage.user = text;
        break;
      case 'ENTRYPOINT':
        stage.entrypoint = JSON.parse(text);
        break;
      case 'CMD':
        stage.cmd = JSON.parse(text);
        break;
      case 'EXPOSE':
        break;
      default:
        throw new Error(`This test cannot carry out ${instruction}.`);
    }
  }
  return stage;
}

function linesOf(file: string): string[] {
  const lines = readFileSync(file, 'utf8').replaceAll('\\\n', '').split('\n');
  return lines.map((line) => line.trim()).filter((line) => line !== '' && !line.startsWith('#'));
}

function instructionsOf(dockerfile: string): string[][] {
  return linesOf(dockerfile).map((line) => /^(\S+)\s+(.*)$/.exec(line).slice(1));
}

/** The last pattern of .dockerignore that matches a path, or a folder above it, decides. */
function copyContext(source: string, target: string): void {
  const wildcards = { '**/': '(.*/)?', '*': '[^/]*', '.': '\\.' };
  const rules = linesOf(join(source, '.dockerignore')).map((line) => ({
    keeps: line.startsWith('!'),
    pattern: new RegExp(`^${line.replace(/^!/, '').replace(/\*\*\/|[*.]/g, (each) => wildcards[each])}(/|$)`),
  }));
  const isKept = (path: string) =>
    path === '' || (rules.findLast((rule) => rule.pattern.test(path))?.keeps ?? true);
  cpSync(source, target, { recursive: true, filter: (path) => isKept(relative(source, path)) });
}

async function checkBase(stage: Sandbox, image: string): Promise<void> {
  const version = await run(inSandbox(stage, ['node', '--version']));
  if (!image.startsWith(`node:${Number.parseInt(version.slice(1), 10)}-`)) {
    throw new Error(`Node ${version.trim()} cannot stand in for ${image}. See scripts/test-deploy.js.`);
  }
}

function copy(from: string, sources: string[], stage: Sandbox, destination: string): void {
  const target = join(stage.root, resolve(stage.workdir, destination));
  for (const source of sources.map((each) => join(from, each))) {
    const goesInside = !statSync(source).isDirectory() && destination.endsWith('/');
    cpSync(source, goesInside ? join(target, basename(source)) : target, {
      recursive: true,
      verbatimSymlinks: true,
    });
  }
}

/** A step reaches the npm registry as this machine does, with its address and certificates. */
async function runStep(stage: Sandbox, script: string): Promise<void> {
  const registry = (await run(['npm', 'config', 'get', 'registry'])).trim();
  const env = { ...stage.env, HOME: '/root', npm_config_registry: registry };
  const certificates = process.env.NODE_EXTRA_CA_CERTS;
  if (certificates) {
    env.NODE_EXTRA_CA_CERTS = '/tmp/certificates.pem';
    cpSync(realpathSync(certificates), join(stage.root, env.NODE_EXTRA_CA_CERTS));
  }
  await run(inSandbox({ ...stage, env }, ['sh', '-c', script]));
}
