import { Leaders } from './leaders.js';
import { RateHistory } from './rate-history.js';
import { RecentAnswers } from './recent-answers.js';
import type { Session } from './session.js';

/** Watches partitions grow, and only while some page asks. */
export class Throughput {
  readonly #session: Session;
  readonly #history = new RateHistory();
  /** Not the session's, which a change clears: readings must not overlap. */
  readonly #recent: RecentAnswers;

  constructor(session: Session) {
    this.#session = session;
    this.#recent = new RecentAnswers(session.clock);
  }

  read(): Promise<RateHistory> {
    const session = this.#session;
    return this.#recent.get('reading', async () => {
      const topics = await session.recent.get('topics', () => session.reader.listTopics());
      const offsets = await session.part(Leaders).offsetsOf(topics.map(({ name }) => name));
      this.#history.add(session.clock.now(), offsets);
      return this.#history;
    });
  }
}
