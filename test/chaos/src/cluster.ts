import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Network, run } from '@tailrace/hosts';
import { Service } from './service.js';
import { BROKER_IDS, BROKERS, brokerName, CLIENTS, CONTROLLERS, ETCD_MEMBERS, MEMBERS } from './topology.js';

const TAILRACE = [
  process.execPath,
  fileURLToPath(new URL('../../../packages/cli/bin/tailrace.cjs', import.meta.url)),
];

const MEMBER_PROCESS = fileURLToPath(new URL('member-process.js', import.meta.url));

/** Every service and member of the group, each on its own host. */
export class Cluster {
  readonly network: Network;
  readonly #folder: string;
  readonly #onFailure: (error: Error) => void;
  readonly #services = new Map<string, Service>();

  constructor(network: Network, folder: string, onFailure: (error: Error) => void) {
    this.network = network;
    this.#folder = folder;
    this.#onFailure = onFailure;
    mkdirSync(join(folder, 'logs'));
    for (const name of ETCD_MEMBERS) this.#addEtcdMember(name);
    for (const name of CONTROLLERS) this.#addController(name);
    for (const id of BROKER_IDS) this.#addBroker(id);
    for (const path of Object.values(this.eventFiles)) writeFileSync(path, '');
    for (const name of MEMBERS) this.#addMember(name);
  }

  get brokers(): string[] {
    return BROKERS.map((name) => this.#endpoint(name, 9092));
  }

  /** Where the group's members and the bank's tellers write down what they do. */
  get eventFiles(): { readonly group: string; readonly bank: string } {
    const path = (name: string) => join(this.#folder, 'logs', `${name}-events.jsonl`);
    return { group: path('group'), bank: path('bank') };
  }

  /** The broker that listens at `host:port`, or else the first. */
  brokerAt(address: string | undefined): string {
    return (
      BROKERS.find((name) => address?.startsWith(`${this.network.host(name).address}:`)) ?? brokerName(1)
    );
  }

  services(names: readonly string[]): Service[] {
    return [...this.#services].filter(([name]) => names.includes(name)).map(([, service]) => service);
  }

  dataDirectory(name: string): string {
    return join(this.#folder, 'data', name);
  }

  /** Runs a client command on the clients' host, and gives its output. */
  tailrace(...args: string[]): Promise<string> {
    const command = [...TAILRACE, ...args, `--brokers=${this.brokers}`];
    return run(this.network.host(CLIENTS).namespace.inside(command));
  }

  #addEtcdMember(name: string): void {
    const url = (member: string, port: number) => `http://${this.#endpoint(member, port)}`;
    this.#add(name, ['etcd'], 'ready to serve client requests', {
      name,
      'data-dir': this.dataDirectory(name),
      'listen-client-urls': url(name, 2379),
      'advertise-client-urls': url(name, 2379),
      'listen-peer-urls': url(name, 2380),
      'initial-advertise-peer-urls': url(name, 2380),
      'initial-cluster': ETCD_MEMBERS.map((member) => `${member}=${url(member, 2380)}`),
      // Far sooner than anyone would in earnest, so that controllers meet compacted history.
      'auto-compaction-retention': '10s',
    });
  }

  #addController(name: string): void {
    this.#add(name, [...TAILRACE, 'controller'], 'controller ready', {
      host: this.network.host(name).address,
      insecure: true,
      etcd: ETCD_MEMBERS.map((member) => `http://${this.#endpoint(member, 2379)}`),
    });
  }

  #addBroker(id: number): void {
    const name = brokerName(id);
    this.#add(name, [...TAILRACE, 'broker'], 'broker ready', {
      id,
      host: this.network.host(name).address,
      insecure: true,
      controllers: CONTROLLERS.map((controller) => this.#endpoint(controller, 9190)),
      data: this.dataDirectory(name),
      // One broker differs, so that a partition's replicas are not always on shards of the same number.
      shards: id === 1 ? 2 : 1,
    });
  }

  #addMember(name: string): void {
    this.#add(name, [process.execPath, MEMBER_PROCESS], 'member ready', {
      name,
      brokers: this.brokers,
      ...this.eventFiles,
    });
  }

  #add(name: string, program: string[], readyLine: string, flags: Record<string, unknown>): void {
    const args = Object.entries(flags).map(([flag, value]) =>
      value === true ? `--${flag}` : `--${flag}=${value}`,
    );
    const command = this.network.host(name).namespace.inside([...program, ...args]);
    const logFile = join(this.#folder, 'logs', `${name}.log`);
    this.#services.set(name, new Service({ name, command, logFile, readyLine, onFailure: this.#onFailure }));
  }

  #endpoint(name: string, port: number): string {
    return `${this.network.host(name).address}:${port}`;
  }
}
