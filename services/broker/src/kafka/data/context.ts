import type { RequestContext } from '../handler.js';
import type { FetchSession } from './fetch-session.js';

export interface DataContext extends RequestContext {
  /** The connection's own. */
  readonly fetchSession: FetchSession;
  /** Whatever is added here is called once the response has left, or has been dropped. */
  readonly releases: (() => void)[];
}
