// Runs a resolved compose file with no Docker engine: each service has a root folder and a network namespace of its own.
import type { ChildProcess } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { end, isRunning, Network, run, start } from '@tailrace/hosts';
import { baseImage, inSandbox, type Mount, type Sandbox } from './sandbox.fixture.js';

/** The machine that Docker would run on. It has the published ports, and knows no service's name. */
export const HOST = 'host';
/** An application's container on the project's network. */
export const APPLICATION = 'application';

const PUBLISH_PORTS = fileURLToPath(new URL('publish-ports.js', import.meta.url));
const HEALTHY_WITHIN_MS = 90_000;

export class Project {
  readonly #containers = new Map<string, { sandbox: Sandbox; mounts: Mount[] }>();
  readonly #processes = new Map<string, ChildProcess>();
  #network: Network;

  /**
   * `services` is as `compose config` gives it. `image` is what those with a `build` run on. `client` has the
   * `environment` and `volumes` of the host and the application.
   */
  constructor(
    readonly services,
    readonly image: Sandbox,
    readonly folder: string,
    readonly client,
  ) {}

  /** As `compose up --wait`: a service starts when those that it depends on are healthy. */
  async up(): Promise<void> {
    const names = [...Object.keys(this.services), HOST, APPLICATION];
    this.#network = await Network.create(names);
    for (const name of names) await this.#create(name);
    this.#publishPorts();

    const started = new Map<string, Promise<void>>();
    const ensure = (name: string) => {
      const dependencies = Object.keys(this.services[name].depends_on ?? {});
      if (!started.has(name)) {
        started.set(
          name,
          Promise.all(dependencies.map(ensure)).then(() => this.start(name)),
        );
      }
      return started.get(name);
    };
    await Promise.all(Object.keys(this.services).map(ensure));
  }

  /** Resolves when the service's own health check passes. */
  async start(name: string): Promise<void> {
    const { sandbox } = this.#containers.get(name);
    const { entrypoint, command } = this.services[name];
    const logFile = join(this.folder, `${name}.log`);
    const log = openSync(logFile, 'a');
    const line = [...(entrypoint ?? sandbox.entrypoint), ...(command ?? sandbox.cmd)];
    const child = start(this.#inside(name, line), { stdio: ['ignore', log, log] });
    closeSync(log);
    this.#processes.set(name, child);

    const deadline = AbortSignal.timeout(HEALTHY_WITHIN_MS);
    while (!(await this.isHealthy(name))) {
      if (deadline.aborted || !isRunning(child)) {
        throw new Error(`${name} did not become healthy:\n${readFileSync(logFile, 'utf8').slice(-4000)}`);
      }
      await sleep(500);
    }
  }

  /** Gives the exit code, or the signal that ended the service. */
  async stop(name: string, signal: NodeJS.Signals): Promise<number | string> {
    const child = this.#processes.get(name);
    await end(child, signal);
    return child.exitCode ?? child.signalCode;
  }

  isHealthy(name: string): Promise<boolean> {
    const [form, ...command] = this.services[name].healthcheck.test;
    if (form !== 'CMD') throw new Error(`This test cannot run a health check of the form ${form}.`);
    return this.exec(name, command).then(
      () => true,
      () => false,
    );
  }

  exec(name: string, command: string[], input?: string): Promise<string> {
    return run(this.#inside(name, command), input);
  }

  /** Stops nothing gently. Volumes stay until the folder is removed. */
  async close(): Promise<void> {
    await Promise.all([...this.#processes.values()].map((child) => end(child)));
    this.#network?.close();
  }

  #inside(name: string, command: string[]): string[] {
    const { sandbox, mounts } = this.#containers.get(name);
    return this.#network.host(name).namespace.inside(inSandbox(sandbox, command, mounts));
  }

  async #create(name: string): Promise<void> {
    const { build, image, environment, volumes = [], read_only } = this.services[name] ?? this.client;
    const root = join(this.folder, name);
    let sandbox: Sandbox;
    if (build || !image) {
      await run(['cp', '--archive', '--link', this.image.root, root]);
      sandbox = { ...this.image, root };
    } else {
      sandbox = baseImage(root);
    }
    sandbox.env = { ...sandbox.env, ...environment };
    sandbox.readOnly = read_only;

    const mounts = this.#nameFiles(name);
    for (const { type, source, target, read_only } of volumes) {
      const volume = type === 'bind' ? source : join(this.folder, `volume-${source}`);
      mkdirSync(join(root, target), { recursive: true });
      // As in Docker, a new volume starts as a copy of the image's folder, its owner included.
      if (type !== 'bind' && !existsSync(volume)) await run(['cp', '--archive', join(root, target), volume]);
      mounts.push({ source: volume, target, writable: !read_only });
    }
    this.#containers.set(name, { sandbox, mounts });
  }

  /** Services' names resolve everywhere but on the host, and there is no name server to ask for others. */
  #nameFiles(name: string): Mount[] {
    const known = name === HOST ? [] : Object.keys(this.services);
    const files = {
      hosts: ['127.0.0.1 localhost', ...known.map((each) => `${this.#network.host(each).address} ${each}`)],
      'resolv.conf': ['nameserver 127.0.0.1'],
    };
    return Object.entries(files).map(([file, lines]) => {
      const source = join(this.folder, `${name}.${file}`);
      writeFileSync(source, `${lines.join('\n')}\n`);
      return { source, target: `/etc/${file}` };
    });
  }

  #publishPorts(): void {
    const routes = Object.entries(this.services).flatMap(([name, { ports = [] }]) =>
      ports.map(({ host_ip, published, target }) => ({
        listen: { host: host_ip, port: Number(published) },
        connect: { host: this.#network.host(name).address, port: target },
      })),
    );
    const command = [process.execPath, PUBLISH_PORTS, JSON.stringify(routes)];
    this.#processes.set(
      HOST,
      start(this.#network.host(HOST).namespace.inside(command), { stdio: 'inherit' }),
    );
  }
}
