import { createHash } from 'node:crypto';
import type { ConsumerRecord } from '@tailrace/consumer';
import { hasCode } from '@tailrace/errors';
import type { Admin } from '../admin.js';
import type { ReplaySpec } from '../group-options.js';
import { sourceOf } from './dead-letter.js';

/** Of a group. Topic names are ASCII, so characters are bytes. */
const MAX_NAME_LENGTH = 255;

/** A filter passes over letters that another replay may want, so each filter has a group of its own. */
export function progressGroup({ from, to, sourceTopic }: ReplaySpec): string {
  const name = ['replay', from, to, ...(sourceTopic ? [sourceTopic] : [])].join(':');
  if (name.length <= MAX_NAME_LENGTH) return name;
  const digest = createHash('sha256').update(name).digest('hex');
  return name.slice(0, MAX_NAME_LENGTH - digest.length) + digest;
}

/** Picks the letters to send. Each can be reached with a filter or without, and only the first to reach it sends it. */
export class LetterFilter {
  readonly #admin: Admin;
  readonly #spec: ReplaySpec;
  /** By source topic, then partition: how far the other kind of replay has come. */
  readonly #sentBelow = new Map<string, readonly number[]>();

  constructor(admin: Admin, spec: ReplaySpec) {
    this.#admin = admin;
    this.#spec = spec;
  }

  async pick(letters: readonly ConsumerRecord[], signal: AbortSignal): Promise<ConsumerRecord[]> {
    const { sourceTopic, startOver } = this.#spec;
    const picked: ConsumerRecord[] = [];
    for (const letter of letters) {
      const source = sourceOf(letter);
      if (sourceTopic !== undefined && source !== sourceTopic) continue;
      if (source && !startOver) {
        const sentBelow = this.#sentBelow.get(source) ?? (await this.#lookUp(source, signal));
        if (letter.offset < (sentBelow[letter.partition] ?? 0)) continue;
      }
      picked.push(letter);
    }
    return picked;
  }

  async #lookUp(source: string, signal: AbortSignal): Promise<readonly number[]> {
    const other = progressGroup({ ...this.#spec, sourceTopic: this.#spec.sourceTopic ? undefined : source });
    const group = await this.#admin.describeGroup(other, { signal }).catch((error) => {
      if (!hasCode(error, 'UNKNOWN_GROUP')) throw error;
    });
    const offsets = group?.partitions.map(({ committedOffset }) => committedOffset ?? 0) ?? [];
    this.#sentBelow.set(source, offsets);
    return offsets;
  }
}
