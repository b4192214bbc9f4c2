import { TailraceError } from '@tailrace/errors';
import type { MetadataVersion } from '@tailrace/rpc';
import type { ClusterRecord } from './change.js';

const MAX_TERMS = 32;

/** A term begins with a version of its own, so whatever it tells brokers can be told from what earlier terms did. */
export function withNewTerm(cluster: ClusterRecord, termId: string): ClusterRecord {
  const version = cluster.version + 1;
  const terms = [...cluster.terms, { id: termId, firstVersion: version }].slice(-MAX_TERMS);
  return { ...cluster, version, terms };
}

export function currentTermId({ terms }: ClusterRecord): string {
  return terms.at(-1)?.id ?? '';
}

/** False when the store has lost the change that made this version. One older than every listed term is trusted. */
export function isInHistory(cluster: ClusterRecord, { termId, version }: MetadataVersion): boolean {
  const { terms } = cluster;
  const index = terms.findIndex((term) => term.id === termId);
  if (index < 0) return version < (terms[0]?.firstVersion ?? 1);
  return version < (terms[index + 1]?.firstVersion ?? cluster.version + 1);
}

export function checkNotBehind({ behind }: ClusterRecord): void {
  if (behind === undefined) return;
  throw new TailraceError(
    'NEEDS_RECOVERY',
    `The cluster's metadata was lost or restored from an old snapshot: ${behind.sign}. The controller changes nothing until ` +
      'you run `tailrace cluster recover`.',
  );
}
