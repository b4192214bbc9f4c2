import type { Hold } from '../../shard/memory/hold.js';
import type { Link } from '../../shard/request-queue.js';
import type { RequestContext } from '../handler.js';
import type { FetchSession } from './fetch-session.js';

export interface DataContext extends RequestContext {
  readonly link: Pick<Link, 'account' | 'seat' | 'quotaOut'>;
  /** Set by a handler that has taken memory for its response ahead of making it. */
  reserved?: Hold;
  /** The connection's own. */
  readonly fetchSession: FetchSession;
  /** Whatever is added here is called once the response has left, or has been dropped. */
  readonly releases: (() => void)[];
}
