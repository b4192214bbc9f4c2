import type { Cluster } from './cluster.js';
import { type Effect, type Fault, isOneWay } from './schedule.js';
import { COORDINATOR } from './topology.js';

/** Puts a broker's name where the effect says `COORDINATOR`. */
export function aim(effect: Effect, coordinator: string): Effect {
  const named = (name: string) => (name === COORDINATOR ? coordinator : name);
  if (effect.action !== 'cut') return { ...effect, services: effect.services.map(named) };
  return { ...effect, links: effect.links.map(({ from, to }) => ({ from: named(from), to: named(to) })) };
}

/** Brings the effect about, and gives what undoes it. */
export async function inflict(cluster: Cluster, effect: Effect): Promise<() => Promise<void>> {
  if (effect.action === 'cut') return cluster.network.cut(effect.links);
  const services = cluster.services(effect.services);
  if (effect.action === 'pause') {
    for (const service of services) service.signal('SIGSTOP');
    return async () => {
      for (const service of services) service.signal('SIGCONT');
    };
  }
  await Promise.all(services.map((service) => (effect.action === 'kill' ? service.kill() : service.stop())));
  return async () => {
    for (const service of services) service.start();
  };
}

export function kindOf({ kind, effect }: Fault): string {
  return effect.action === 'cut' && isOneWay(effect.links) ? `${kind}, one way` : kind;
}

export function targetsOf(effect: Effect): string {
  if (effect.action !== 'cut') return effect.services.join(' ');
  const oneWay = isOneWay(effect.links);
  const links = oneWay ? effect.links : effect.links.slice(0, effect.links.length / 2);
  const side = (end: 'from' | 'to') => [...new Set(links.map((link) => link[end]))].join(' ');
  return `${side('from')} ${oneWay ? '->' : '<->'} ${side('to')}`;
}
