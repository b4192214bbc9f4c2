import type { TopicOffsets } from './leaders.js';

const SPAN_MS = 5 * 60_000;
/** Nobody was looking for longer than this, and an average over such a time would pass for a measurement. */
const MAX_GAP_MS = 30_000;
const TOPICS_IN_A_POINT = 200;

export interface TopicFigures {
  readonly name: string;
  /** The offsets that it spans, in the partitions whose leaders answered. */
  readonly recordCount: number;
  /** Null until it has been read twice. */
  readonly perSecond: number | null;
}

interface Rates {
  readonly total: number;
  readonly byBroker: ReadonlyMap<number, number>;
  /** The busiest. */
  readonly byTopic: ReadonlyMap<string, number>;
  /** The rate of the other topics: 0, or null if some of them were busy too. */
  readonly otherTopics: 0 | null;
}

/** Turns readings of end offsets into records a second. A null in a series stands for a time that is not known. */
export class RateHistory {
  /** As of the last reading. */
  topics: readonly TopicFigures[] = [];
  #points: { readonly timeMs: number; readonly rates: Rates | undefined }[] = [];
  /** By topic id, since a topic that is made again starts from 0. */
  #endOffsets = new Map<string, readonly (number | undefined)[]>();

  add(timeMs: number, reading: readonly TopicOffsets[]): void {
    const elapsedMs = timeMs - (this.#points.at(-1)?.timeMs ?? 0);
    const follows = elapsedMs > 0 && elapsedMs <= MAX_GAP_MS;
    const earlier = follows ? this.#endOffsets : undefined;
    const byBroker = new Map<number, number>();
    this.#endOffsets = new Map();

    this.topics = reading.map(({ topic, outcomes }) => {
      const before = earlier?.get(topic.id);
      const ends: (number | undefined)[] = [];
      let recordCount = 0;
      let perSecond = 0;
      for (const [partition, { brokerId }] of topic.partitions.entries()) {
        const outcome = outcomes[partition];
        if (!outcome || outcome instanceof Error) continue;
        const { startOffset, endOffset } = outcome;
        const rate = (Math.max(0, endOffset - (before?.[partition] ?? endOffset)) * 1000) / elapsedMs || 0;
        ends[partition] = endOffset;
        recordCount += endOffset - startOffset;
        perSecond += rate;
        byBroker.set(brokerId, (byBroker.get(brokerId) ?? 0) + rate);
      }
      this.#endOffsets.set(topic.id, ends);
      return { name: topic.name, recordCount, perSecond: before ? perSecond : null };
    });

    const kept = this.#points.filter((point) => point.timeMs > timeMs - SPAN_MS && point.timeMs < timeMs);
    this.#points = [...kept, { timeMs, rates: follows ? ratesOf(this.topics, byBroker) : undefined }];
  }

  get timesMs(): number[] {
    return this.#points.map(({ timeMs }) => timeMs);
  }

  total(): (number | null)[] {
    return this.#series(({ total }) => total);
  }

  byBroker(): { id: number; values: (number | null)[] }[] {
    const ids = new Set(this.#points.flatMap(({ rates }) => [...(rates?.byBroker.keys() ?? [])]));
    return [...ids]
      .sort((a, b) => a - b)
      .map((id) => ({ id, values: this.#series(({ byBroker }) => byBroker.get(id) ?? 0) }));
  }

  ofTopic(name: string): (number | null)[] {
    return this.#series(({ byTopic, otherTopics }) => byTopic.get(name) ?? otherTopics);
  }

  #series(rateOf: (rates: Rates) => number | null): (number | null)[] {
    return this.#points.map(({ rates }) => (rates ? rateOf(rates) : null));
  }
}

function ratesOf(topics: readonly TopicFigures[], byBroker: ReadonlyMap<number, number>): Rates {
  const busy = topics.flatMap(({ name, perSecond }) => (perSecond ? [[name, perSecond] as const] : []));
  return {
    total: busy.reduce((sum, [, perSecond]) => sum + perSecond, 0),
    byBroker,
    byTopic: new Map(busy.sort((a, b) => b[1] - a[1]).slice(0, TOPICS_IN_A_POINT)),
    otherTopics: busy.length > TOPICS_IN_A_POINT ? null : 0,
  };
}
