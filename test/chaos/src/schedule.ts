import type { Link } from '@tailrace/hosts';
import { SeededRandom } from '@tailrace/platform/simulated';
import { BROKERS, CLIENTS, CONTROLLERS, COORDINATOR, ETCD_MEMBERS, MEMBERS, SERVICES } from './topology.js';

export type Effect =
  | { readonly action: 'kill' | 'restart' | 'pause'; readonly services: readonly string[] }
  | { readonly action: 'cut'; readonly links: readonly Link[] };

export interface Fault {
  readonly kind: string;
  readonly effect: Effect;
  /** From the start of its round. */
  readonly delayMs: number;
  readonly holdMs: number;
}

/** Faults that overlap, and the calm after the last has healed. */
export interface Round {
  readonly faults: readonly Fault[];
  readonly calmMs: number;
}

type Kinds = Record<string, (random: SeededRandom) => Effect>;

const PROCESS_FAULTS: Kinds = {
  'kill a broker': (random) => ({ action: 'kill', services: some(random, BROKERS, 1) }),
  'kill a controller': (random) => ({ action: 'kill', services: some(random, CONTROLLERS, 1) }),
  'kill etcd members': (random) => ({ action: 'kill', services: some(random, ETCD_MEMBERS, 3) }),
  'kill several': (random) => ({
    action: 'kill',
    services: [...some(random, BROKERS, 3), ...some(random, [...CONTROLLERS, ...ETCD_MEMBERS], 2)],
  }),
  'kill everything': () => ({ action: 'kill', services: SERVICES }),
  'restart a broker': (random) => ({ action: 'restart', services: some(random, BROKERS, 1) }),
  'restart a controller': (random) => ({ action: 'restart', services: some(random, CONTROLLERS, 1) }),
  'pause brokers': (random) => ({ action: 'pause', services: some(random, BROKERS, 2) }),
  'pause controllers': (random) => ({ action: 'pause', services: some(random, CONTROLLERS, 2) }),
  'pause etcd members': (random) => ({ action: 'pause', services: some(random, ETCD_MEMBERS, 2) }),
  'kill the coordinator': () => ({ action: 'kill', services: [COORDINATOR] }),
  'pause the coordinator': () => ({ action: 'pause', services: [COORDINATOR] }),
};

const MEMBER_FAULTS: Kinds = {
  'kill members': (random) => ({ action: 'kill', services: some(random, MEMBERS, 2) }),
  'restart members': (random) => ({ action: 'restart', services: some(random, MEMBERS, 2) }),
  'pause members': (random) => ({ action: 'pause', services: some(random, MEMBERS, 2) }),
  'cut a member from the coordinator': (random) => cut(random, some(random, MEMBERS, 1), [COORDINATOR]),
};

const NETWORK_FAULTS: Kinds = {
  'cut between brokers': (random) => cut(random, some(random, BROKERS, 2), BROKERS),
  'cut brokers from controllers': (random) => cut(random, some(random, BROKERS, 2), CONTROLLERS),
  'cut brokers from clients': (random) => cut(random, some(random, BROKERS, 2), [CLIENTS]),
  'cut a broker from the cluster': (random) => cut(random, some(random, BROKERS, 1), SERVICES),
  'cut a controller from etcd': (random) => cut(random, some(random, CONTROLLERS, 1), ETCD_MEMBERS),
  'cut off etcd members': (random) => cut(random, some(random, ETCD_MEMBERS, 2), SERVICES),
  'split the cluster': (random) => cut(random, some(random, SERVICES, 4), SERVICES),
};

/** Long enough, at the top, for a silent broker to be replaced and a slow follower to be dropped. */
const HOLD_MS = { least: 200, most: 8000 };

/**
 * Endless rounds, the same for the same seed. A round has a fault of the group's members, with one of services, one of
 * the network, or one of each, so no two faults ever want the same process or link. Every kind comes once before any of
 * its table comes again.
 */
export function* schedule(seed: number): Generator<Round, never> {
  const random = new SeededRandom(seed);
  const processes = deal(random, PROCESS_FAULTS);
  const network = deal(random, NETWORK_FAULTS);
  const members = deal(random, MEMBER_FAULTS);
  for (;;) {
    const decks = random.pick([[processes], [network], [processes, network], [processes, network]]);
    yield { faults: [...decks, members].map((deck) => deck.next().value), calmMs: 500 + random.below(4000) };
  }
}

function* deal(random: SeededRandom, kinds: Kinds): Generator<Fault, never> {
  for (;;) {
    for (const [kind, choose] of random.shuffled(Object.entries(kinds))) {
      const holdMs = HOLD_MS.least + random.below(HOLD_MS.most - HOLD_MS.least);
      yield { kind, effect: choose(random), delayMs: random.below(1500), holdMs };
    }
  }
}

/** Cuts `side` from the rest of `others`: outwards, inwards, or both ways. */
function cut(random: SeededRandom, side: readonly string[], others: readonly string[]): Effect {
  const rest = others.filter((name) => !side.includes(name));
  const outwards = side.flatMap((from) => rest.map((to) => ({ from, to })));
  const inwards = outwards.map(({ from, to }) => ({ from: to, to: from }));
  const both = [...outwards, ...inwards];
  return { action: 'cut', links: random.pick([outwards, inwards, both, both]) };
}

/** From one to `most` of the names. */
function some(random: SeededRandom, names: readonly string[], most: number): string[] {
  return random.shuffled(names).slice(0, 1 + random.below(most));
}

export function isOneWay(links: readonly Link[]): boolean {
  return links.some(({ from, to }) => !links.some((back) => back.from === to && back.to === from));
}
