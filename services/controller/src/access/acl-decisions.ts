import { type Acl, type AclFilter, AclPattern, type DeleteAclsResponse } from '@tailrace/rpc';
import { type AccessView, EVERY, keyOfAcl } from '@tailrace/security';
import type { Decision } from '../metadata/metadata-writer.js';
import { compareText } from '../orders.js';
import { checkRoom, invalid, MAX_COUNTS } from './access-fields.js';
import { accessUpdate } from './access-records.js';

/** The result is those that are new. */
export function decideAclCreation(access: AccessView, wanted: readonly Acl[]): Decision<Acl[]> {
  const acls = distinct(wanted).filter((acl) => !access.acls.has(acl));
  if (acls.length === 0) return { result: [] };
  checkRoom('ACLs', access.acls.size + acls.length);
  return { change: { access: accessUpdate({ acls }) }, result: acls };
}

export function decideAclDeletion(
  access: AccessView,
  filters: readonly AclFilter[],
): Decision<DeleteAclsResponse> {
  const all = [...access.acls];
  let matchCount = 0;
  const removed = filters.map((filter) => {
    const acls = matching(all, filter);
    matchCount += acls.length;
    // The answer lists an ACL once for each filter.
    if (matchCount > 2 * MAX_COUNTS.ACLs)
      throw invalid('count', `These filters overlap in over ${MAX_COUNTS.ACLs} ACLs. Give fewer at a time.`);
    return { acls };
  });
  const removedAcls = [...new Set(removed.flatMap(({ acls }) => acls))];
  return {
    change: matchCount > 0 ? { access: accessUpdate({ removedAcls }) } : undefined,
    result: { removed },
  };
}

/** In the order of listings. */
export function matching(acls: readonly Acl[], filter: AclFilter | undefined): Acl[] {
  return acls.filter((acl) => !filter || matches(filter, acl)).sort(inOrder);
}

function matches(filter: AclFilter, acl: Acl): boolean {
  return (
    (filter.user ?? acl.user) === acl.user &&
    (filter.resourceType ?? acl.resourceType) === acl.resourceType &&
    (filter.operation ?? acl.operation) === acl.operation &&
    (filter.denies ?? acl.denies) === acl.denies &&
    matchesResource(filter, acl)
  );
}

function matchesResource({ resource: name, pattern }: AclFilter, { resource, prefixed }: Acl): boolean {
  const isSame = (name ?? resource) === resource;
  switch (pattern) {
    case AclPattern.ACL_PATTERN_UNSPECIFIED:
      return isSame;
    case AclPattern.ACL_PATTERN_LITERAL:
      return isSame && !prefixed;
    case AclPattern.ACL_PATTERN_PREFIXED:
      return isSame && prefixed;
    case AclPattern.ACL_PATTERN_MATCH:
      return isSame || (prefixed ? (name?.startsWith(resource) ?? true) : resource === EVERY);
    default:
      throw invalid('pattern', `There is no pattern ${pattern}.`);
  }
}

function distinct(acls: readonly Acl[]): Acl[] {
  return [...new Map(acls.map((acl) => [keyOfAcl(acl), acl])).values()];
}

function inOrder(a: Acl, b: Acl): number {
  return (
    compareText(a.user, b.user) ||
    a.resourceType - b.resourceType ||
    compareText(a.resource, b.resource) ||
    Number(a.prefixed) - Number(b.prefixed) ||
    a.operation - b.operation ||
    Number(a.denies) - Number(b.denies)
  );
}
