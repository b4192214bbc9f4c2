/** One member's unbroken ownership of one partition. */
export interface SpellName {
  readonly memberId: string;
  readonly partition: number;
  /** The grant's. */
  readonly epoch: number;
}

/** One call of a handler. */
export interface Attempt extends SpellName {
  /** Unlike `memberId`, it stays the same when a consumer joins again. */
  readonly consumer: string;
  readonly offset: number;
  readonly key: string | null;
}

/** `gave up` is the failure after which the record goes to the dead-letter topic. */
export type Outcome = 'handled' | 'gave up' | 'failed';

export interface Commit extends SpellName {
  readonly sequence: number;
  readonly offset: number;
}

/**
 * What a member does and is told. Events are plain data, so that they can cross processes, and each is reported before
 * it has any effect. All times are by one clock.
 */
export type GroupEvent =
  | (SpellName & { readonly type: 'granted'; readonly committed: number; readonly atMs: number })
  /** `atMs` is when the consumer let the record go: for a batch, when it was yielded. */
  | (Attempt & { readonly type: 'started'; readonly atMs: number })
  | (Attempt & { readonly type: 'ended'; readonly outcome: Outcome })
  | (Commit & { readonly type: 'committing'; readonly atMs: number })
  | (Commit & { readonly type: 'accepted' })
  /** A heartbeat or commit as it went on the wire, with its body in base64. */
  | { readonly type: 'sent'; readonly frameType: number; readonly body: string };

export type Report = (event: GroupEvent) => void;
