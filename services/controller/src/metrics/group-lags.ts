import { hasCode, TailraceError } from '@tailrace/errors';
import { promptly, type Sample, samplesOf } from '@tailrace/metrics';
import type { Clock } from '@tailrace/platform';
import type { CallScope, PartitionLag } from '@tailrace/rpc';
import pLimit from 'p-limit';
import { listGroups } from '../admin/group-look-up.js';
import { describeGroup, type GroupSources } from '../admin/groups.js';

/** Pairs of a group and a topic that have series of their own: those that are furthest behind. */
export const MAX_LAG_SERIES = 500;
const GROUPS_AT_ONCE = 8;
/** A scrape waits this long for a new measurement, and then takes the last one. */
const WAIT_MS = 500;
/** Between two measurements, so that many groups do not keep the controller and the shards busy. */
const REST = { perGroupMs: 20, maxMs: 60_000 };

export interface Lag {
  readonly group: string;
  readonly topic: string;
  records: number;
  ms: number;
}

/** Measures the lag of every group as `DescribeGroup` does, when a scrape asks. */
export class GroupLags {
  readonly #sources: GroupSources & { readonly calls: CallScope };
  readonly #clock: Clock;
  readonly #refresh: () => Promise<unknown>;
  #latest: Sample[] = [];
  /** Until there is a measurement, when the term began. */
  #measuredAtMs: number;
  #restsUntilMs = -Infinity;

  constructor(sources: GroupSources & { readonly calls: CallScope }, clock: Clock) {
    this.#sources = sources;
    this.#clock = clock;
    this.#measuredAtMs = clock.monotonic();
    this.#refresh = promptly(clock, WAIT_MS, () => this.#measure());
  }

  async samples(): Promise<Sample[]> {
    if (this.#clock.monotonic() >= this.#restsUntilMs) await this.#refresh();
    const ageSeconds = (this.#clock.monotonic() - this.#measuredAtMs) / 1000;
    return [...this.#latest, ...samplesOf({}, { tailrace_cluster_lag_age_seconds: ageSeconds })];
  }

  async #measure(): Promise<void> {
    const startedMs = this.#clock.monotonic();
    const { signal, end } = this.#sources.calls.begin(undefined);
    const { samples, groupCount } = await measureLags(this.#sources, signal).finally(end);
    this.#latest = samples;
    this.#measuredAtMs = startedMs;
    this.#restsUntilMs = this.#clock.monotonic() + Math.min(REST.maxMs, REST.perGroupMs * groupCount);
  }
}

async function measureLags(
  sources: GroupSources,
  signal: AbortSignal,
): Promise<{ samples: Sample[]; groupCount: number }> {
  const { groups, failures } = await listGroups(sources, signal);
  let isComplete = failures.length === 0;
  const lags = await pLimit(GROUPS_AT_ONCE).map(groups, async ({ name }) => {
    try {
      const { partitions } = await describeGroup(sources, { name }, signal);
      if (partitions.some(({ lag }) => lag === undefined)) isComplete = false;
      return lagsByTopic(name, partitions);
    } catch (error) {
      if (signal.aborted || !(error instanceof TailraceError)) throw error;
      if (!hasCode(error, 'UNKNOWN_GROUP')) isComplete = false;
      return [];
    }
  });
  const samples = [
    ...samplesOf({}, { tailrace_cluster_groups: groups.length, tailrace_cluster_lag_complete: isComplete }),
    ...lagSamples(lags.flat()),
  ];
  return { samples, groupCount: groups.length };
}

function lagsByTopic(group: string, partitions: readonly PartitionLag[]): Lag[] {
  const byTopic = new Map<string, Lag>();
  for (const { standing, lag, lagMs = 0 } of partitions) {
    if (!standing || lag === undefined) continue;
    const { topic } = standing;
    const sum = byTopic.get(topic) ?? { group, topic, records: 0, ms: 0 };
    sum.records += lag;
    sum.ms = Math.max(sum.ms, lagMs);
    byTopic.set(topic, sum);
  }
  return [...byTopic.values()];
}

export function lagSamples(lags: readonly Lag[]): Sample[] {
  const worst = lags.toSorted((a, b) => b.ms - a.ms || b.records - a.records).slice(0, MAX_LAG_SERIES);
  return [
    ...samplesOf(
      {},
      {
        tailrace_cluster_lag_records: lags.reduce((total, { records }) => total + records, 0),
        tailrace_cluster_lag_seconds: (worst[0]?.ms ?? 0) / 1000,
      },
    ),
    ...worst.flatMap(({ group, topic, records, ms }) =>
      samplesOf(
        { group, topic },
        { tailrace_group_lag_records: records, tailrace_group_lag_seconds: ms / 1000 },
      ),
    ),
  ];
}
