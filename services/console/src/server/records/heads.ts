import { Leaders } from '../leaders.js';
import type { Session } from '../session.js';
import { setLatest } from '../set-latest.js';
import type { Head } from './scan.js';

/** Both ways through one topic. */
const MAX_KEPT = 2;

interface Course {
  readonly topic: string;
  readonly direction: string;
  readonly isolation: string;
}

/** Where a session's scans have left partitions, so that the next page need not read them all again. */
export class Heads {
  readonly #session: Session;
  readonly #kept = new Map<string, Map<number, Head>>();

  constructor(session: Session) {
    this.#session = session;
  }

  /** By partition, for a scan to use and add to. */
  async of({ topic, direction, isolation }: Course): Promise<Map<number, Head>> {
    // A topic that is made again has other records at the same offsets.
    const { id } = await this.#session.part(Leaders).router.refreshTopic(topic);
    const key = `${id} ${direction} ${isolation}`;
    const heads = this.#kept.get(key) ?? new Map();
    setLatest(this.#kept, key, heads, MAX_KEPT);
    return heads;
  }
}
