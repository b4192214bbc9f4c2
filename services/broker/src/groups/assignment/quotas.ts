/** A member, as far as counting goes. */
export interface Seat {
  load: number;
}

/** One member's part of a pool. */
export interface Quota {
  readonly seat: Seat;
  readonly heldCount: number;
  count: number;
}

/** Partitions with the same subscribers, and so all alike for balance. */
export interface CountedPool {
  readonly size: number;
  /** One for each subscriber. */
  readonly quotas: readonly Quota[];
}

/**
 * Sets each quota's count, which starts as what the member holds. Loads come out as even as the subscriptions allow (the
 * least sum of squares), and of all such outcomes this one takes the fewest partitions from their holders.
 */
export function fillQuotas(seats: readonly Seat[], pools: readonly CountedPool[]): void {
  // A pool with few subscribers has the least choice, so it goes first.
  const ordered = pools.toSorted((a, b) => a.quotas.length - b.quotas.length);
  for (const pool of ordered) handOutFree(pool);
  for (const pool of ordered) level(pool);
  if (pools.length > 1) cancelCycles(seats, pools);
}

function handOutFree({ size, quotas }: CountedPool): void {
  const freeCount = quotas.reduce((rest, { count }) => rest - count, size);
  for (let index = 0; index < freeCount; index++) shift(lightest(quotas), 1);
}

/** The best that can be done within one pool. */
function level({ quotas }: CountedPool): void {
  for (;;) {
    let from: Quota | undefined;
    for (const quota of quotas) if (quota.count > 0 && quota.seat.load > (from?.seat.load ?? 0)) from = quota;
    const to = lightest(quotas);
    if (!from || from.seat.load - to.seat.load < 2) return;
    shift(from, -1);
    shift(to, 1);
  }
}

function lightest(quotas: readonly Quota[]): Quota {
  let best = quotas[0] as Quota;
  for (const quota of quotas) if (quota.seat.load < best.seat.load) best = quota;
  return best;
}

function shift(quota: Quota, by: number): void {
  quota.count += by;
  quota.seat.load += by;
}

interface Vertex {
  distance: number;
  via: Edge | undefined;
  /** Which walk back along `via` came by last. */
  walk: number;
}

/** A step that one partition can take. */
interface Edge {
  readonly from: Vertex;
  readonly to: Vertex;
  /** Infinite when the step is impossible. */
  cost(): number;
  take(): void;
}

/**
 * Evening out can take a chain: A gives a partition to B, which gives one of another pool to C. This is a minimum-cost
 * flow, solved by pushing partitions round cycles of negative cost until there is none. Members give to pools and take
 * from them, and a hub closes the cycle by pricing each member's load.
 */
function cancelCycles(seats: readonly Seat[], pools: readonly CountedPool[]): void {
  const vertices: Vertex[] = [];
  const edges: Edge[] = [];
  const newVertex = () => vertices[vertices.push({ distance: 0, via: undefined, walk: 0 }) - 1] as Vertex;
  // A cycle moves at most one partition for each member, so at this price any gain in balance outweighs it.
  const price = seats.length + 1;
  const hub = newVertex();
  const vertexOf = new Map(seats.map((seat) => [seat, newVertex()]));

  for (const [seat, member] of vertexOf)
    edges.push({ from: hub, to: member, cost: () => -price * (2 * seat.load - 1), take: () => seat.load-- });
  for (const { quotas } of pools) {
    const pool = newVertex();
    for (const quota of quotas) {
      const cost = () => (quota.count === 0 ? Infinity : Number(quota.count <= quota.heldCount));
      edges.push({ from: vertexOf.get(quota.seat) as Vertex, to: pool, cost, take: () => quota.count-- });
    }
    for (const quota of quotas) {
      const cost = () => (quota.count < quota.heldCount ? -1 : 0);
      edges.push({ from: pool, to: vertexOf.get(quota.seat) as Vertex, cost, take: () => quota.count++ });
    }
  }
  for (const [seat, member] of vertexOf)
    edges.push({ from: member, to: hub, cost: () => price * (2 * seat.load + 1), take: () => seat.load++ });

  // Bellman-Ford. Distances only fall, and they stop falling exactly when no negative cycle is left.
  while (relax(edges)) {
    for (const cycle of cyclesAmong(vertices)) {
      while (cycle.reduce((sum, edge) => sum + edge.cost(), 0) < 0) for (const edge of cycle) edge.take();
      for (const { to } of cycle) to.via = undefined;
    }
  }
}

function relax(edges: readonly Edge[]): boolean {
  let changed = false;
  for (const edge of edges) {
    const distance = edge.from.distance + edge.cost();
    if (distance >= edge.to.distance) continue;
    edge.to.distance = distance;
    edge.to.via = edge;
    changed = true;
  }
  return changed;
}

function cyclesAmong(vertices: readonly Vertex[]): Edge[][] {
  for (const vertex of vertices) vertex.walk = -1;
  const cycles: Edge[][] = [];
  for (const [walk, start] of vertices.entries()) {
    let at: Vertex | undefined = start;
    for (; at?.walk === -1; at = at.via?.from) at.walk = walk;
    if (at?.walk !== walk) continue;
    const cycle = [at.via as Edge];
    for (let last = cycle[0] as Edge; last.from !== at; cycle.push(last)) last = last.from.via as Edge;
    cycles.push(cycle);
  }
  return cycles;
}
