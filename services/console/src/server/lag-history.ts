import type { GroupDescription } from '@tailrace/admin';
import { hasCode, TailraceError } from '@tailrace/errors';
import { repeat } from '@tailrace/platform';
import type { Session } from './session.js';
import { setLatest } from './set-latest.js';

export const LAG_LIMITS = {
  /** Of groups with a history, and of those that are followed. The one that was seen longest ago gives way. */
  groups: 200,
  followed: 8,
  spanMs: 15 * 60_000,
  minStepMs: 1500,
  followStepMs: 5000,
};

export interface LagSample {
  readonly timeMs: number;
  readonly lag: number | null;
  readonly lagMs: number | null;
}

/** The lag that groups had whenever this session described them. The cluster itself keeps no history. */
export class LagHistory {
  readonly #session: Session;
  readonly #samples = new Map<string, LagSample[]>();
  /** When each group's page was last open. */
  readonly #followed = new Map<string, number>();

  constructor(session: Session) {
    this.#session = session;
    const timer = repeat(session.clock, LAG_LIMITS.followStepMs, () => this.#sampleFollowed());
    session.ended.addEventListener('abort', () => timer.cancel());
  }

  async describe(name: string): Promise<GroupDescription> {
    const { recent, reader } = this.#session;
    return recent.get(`group ${name}`, async () => {
      const group = await reader.describeGroup(name);
      this.#note(group);
      return group;
    });
  }

  /** Gives the group's history, and goes on sampling it for one more span, so that it is there on coming back. */
  follow(name: string): readonly LagSample[] {
    setLatest(this.#followed, name, this.#session.clock.now(), LAG_LIMITS.followed);
    return this.#samples.get(name) ?? [];
  }

  forget(name: string): void {
    this.#samples.delete(name);
    this.#followed.delete(name);
  }

  #note({ name, lag, lagMs }: GroupDescription): void {
    const timeMs = this.#session.clock.now();
    const kept = (this.#samples.get(name) ?? []).filter(
      (sample) => timeMs - sample.timeMs < LAG_LIMITS.spanMs,
    );
    if (timeMs - (kept.at(-1)?.timeMs ?? -Infinity) >= LAG_LIMITS.minStepMs)
      kept.push({ timeMs, lag, lagMs });
    setLatest(this.#samples, name, kept, LAG_LIMITS.groups);
  }

  #sampleFollowed(): void {
    for (const [name, seenAtMs] of this.#followed) {
      if (this.#session.clock.now() - seenAtMs >= LAG_LIMITS.spanMs) this.#followed.delete(name);
      else this.describe(name).catch((error) => this.#miss(name, error));
    }
  }

  #miss(name: string, error: unknown): void {
    if (hasCode(error, 'UNKNOWN_GROUP', 'NOT_AUTHORIZED')) this.forget(name);
    else if (!(error instanceof TailraceError && error.retriable)) this.#followed.delete(name);
  }
}
