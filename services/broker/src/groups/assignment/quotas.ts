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
  // Moves across the mean come first. They are seldom undone, and each that is costs a search of all the quotas.
  const mean = pools.reduce((sum, { size }) => sum + size, 0) / seats.length;
  for (const bar of [Math.ceil(mean), Math.floor(mean), undefined])
    for (const pool of ordered) level(pool, bar);
  if (pools.length > 1) cancelCycles(seats, pools);
}

function handOutFree({ size, quotas }: CountedPool): void {
  const freeCount = quotas.reduce((rest, { count }) => rest - count, size);
  for (let index = 0; index < freeCount; index++) shift(lightest(quotas), 1);
}

/** The best that can be done within one pool, or with `bar`, by moves from loads above it to loads below it. */
function level({ quotas }: CountedPool, bar: number | undefined): void {
  for (;;) {
    let from: Quota | undefined;
    for (const quota of quotas) if (quota.count > 0 && quota.seat.load > (from?.seat.load ?? 0)) from = quota;
    const to = lightest(quotas);
    if (!from || from.seat.load - to.seat.load < 2) return;
    if (bar !== undefined && (from.seat.load <= bar || to.seat.load >= bar)) return;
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
  readonly edges: Edge[];
  /** Its distance or its edges' costs have changed since its edges were last followed. */
  isStale: boolean;
}

/** A step that one partition can take: out of a quota or into it, or with no quota, off a member's load or onto it. */
interface Edge {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly seat: Seat;
  readonly quota: Quota | undefined;
  readonly by: 1 | -1;
}

/** Infinite when the step is impossible. */
function costOf({ seat, quota, by }: Edge, price: number): number {
  if (!quota) return price * (2 * by * seat.load + 1);
  if (by > 0) return quota.count < quota.heldCount ? -1 : 0;
  return quota.count === 0 ? Infinity : Number(quota.count <= quota.heldCount);
}

function take({ seat, quota, by }: Edge): void {
  if (quota) quota.count += by;
  else seat.load += by;
}

/**
 * Evening out can take a chain: A gives a partition to B, which gives one of another pool to C. This is a minimum-cost
 * flow, solved by pushing partitions round cycles of negative cost until there is none. Members give to pools and take
 * from them, and a hub closes the cycle by pricing each member's load.
 */
function cancelCycles(seats: readonly Seat[], pools: readonly CountedPool[]): void {
  const vertices: Vertex[] = [];
  const newVertex = () => {
    const vertex: Vertex = { distance: 0, via: undefined, walk: 0, edges: [], isStale: true };
    vertices.push(vertex);
    return vertex;
  };
  const link = (from: Vertex, to: Vertex, seat: Seat, quota: Quota | undefined, by: 1 | -1) =>
    from.edges.push({ from, to, seat, quota, by });
  // A cycle moves at most one partition for each member, so at this price any gain in balance outweighs it.
  const price = seats.length + 1;
  const hub = newVertex();
  const vertexOf = new Map(seats.map((seat) => [seat, newVertex()]));

  for (const [seat, member] of vertexOf) {
    link(hub, member, seat, undefined, -1);
    link(member, hub, seat, undefined, 1);
  }
  // Most quotas are empty and stay so. The edge out of one is made only once it has something to give.
  const giving = new Set<Quota>();
  const letGive = (member: Vertex, pool: Vertex, quota: Quota) => {
    if (giving.has(quota)) return;
    giving.add(quota);
    link(member, pool, quota.seat, quota, -1);
  };
  for (const { quotas } of pools) {
    const pool = newVertex();
    for (const quota of quotas) {
      const member = vertexOf.get(quota.seat) as Vertex;
      link(pool, member, quota.seat, quota, 1);
      if (quota.count > 0) letGive(member, pool, quota);
    }
  }

  // Bellman-Ford. Distances only fall, and they stop falling exactly when no negative cycle is left.
  while (relax(vertices, price)) {
    for (const cycle of cyclesAmong(vertices)) {
      while (cycle.reduce((sum, edge) => sum + costOf(edge, price), 0) < 0) cycle.forEach(take);
      for (const { from, to, quota, by } of cycle) {
        if (quota && by > 0) letGive(to, from, quota);
        to.via = undefined;
        to.isStale = true;
      }
    }
  }
}

function relax(vertices: readonly Vertex[], price: number): boolean {
  let changed = false;
  for (const from of vertices) {
    if (!from.isStale) continue;
    from.isStale = false;
    for (const edge of from.edges) {
      const { to } = edge;
      const distance = from.distance + costOf(edge, price);
      if (distance >= to.distance) continue;
      to.distance = distance;
      to.via = edge;
      to.isStale = true;
      changed = true;
    }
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
