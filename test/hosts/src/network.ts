import { Namespace } from './namespace.js';
import { run } from './program.js';

const SUBNET = '10.77.0';
const ROUTER = `${SUBNET}.1`;
/** Filtering by reverse path would turn a one-way cut into a cut both ways. */
const ROUTER_SETTINGS =
  'cd /proc/sys/net/ipv4 && echo 1 > ip_forward && echo 0 > conf/all/rp_filter && echo 0 > conf/default/rp_filter';

export interface Host {
  readonly name: string;
  readonly address: string;
  readonly namespace: Namespace;
}

/** One direction between two hosts, by name. */
export interface Link {
  readonly from: string;
  readonly to: string;
}

/** Hosts around a router. None has a link to the machine's own network, so no packet can leave. */
export class Network {
  readonly #router: Namespace;
  readonly #hosts = new Map<string, Host>();

  private constructor(router: Namespace) {
    this.#router = router;
  }

  static async create(names: readonly string[]): Promise<Network> {
    const network = new Network(await Namespace.create());
    await run(network.#router.inside(['sh', '-c', ROUTER_SETTINGS]));
    for (const name of names) await network.#add(name);
    return network;
  }

  host(name: string): Host {
    const host = this.#hosts.get(name);
    if (!host) throw new Error(`There is no host named ${name}.`);
    return host;
  }

  /** The router drops these links' packets without a word, until the returned function is called. */
  async cut(links: readonly Link[]): Promise<() => Promise<void>> {
    const rules = links.map(
      ({ from, to }) => `priority 1 from ${this.host(from).address} to ${this.host(to).address} blackhole`,
    );
    await this.#router.ip(rules.map((rule) => `rule add ${rule}`));
    return () => this.#router.ip(rules.map((rule) => `rule delete ${rule}`));
  }

  close(): void {
    for (const { namespace } of this.#hosts.values()) namespace.close();
    this.#router.close();
  }

  async #add(name: string): Promise<void> {
    const number = this.#hosts.size + 2;
    const [address, port] = [`${SUBNET}.${number}`, `port${number}`];
    const namespace = await Namespace.create();
    this.#hosts.set(name, { name, address, namespace });
    await this.#router.ip([
      `link add ${port} type veth peer name eth0 netns ${namespace.path}`,
      `address add ${ROUTER} peer ${address} dev ${port}`,
      `link set ${port} up`,
    ]);
    await namespace.ip([
      'link set lo up',
      `address add ${address} peer ${ROUTER} dev eth0`,
      'link set eth0 up',
      `route add ${SUBNET}.0/24 via ${ROUTER}`,
    ]);
  }
}
