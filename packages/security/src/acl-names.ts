import { TailraceError } from '@tailrace/errors';
import { type Acl, ResourceType } from '@tailrace/rpc';
import { EVERY, MAX_RESOURCE_LENGTH } from './acl-table.js';
import { checkUserName } from './user-name.js';

export function checkAclNames({ user, resourceType, resource, prefixed }: Acl, serviceName: string): void {
  const refuse = (message: string) => new TailraceError('INVALID_ARGUMENT', message, { field: 'resource' });
  if (user !== EVERY) checkUserName(user, serviceName);
  if (resource === '' || resource.length > MAX_RESOURCE_LENGTH)
    throw refuse(`The name or prefix in an ACL has 1 to ${MAX_RESOURCE_LENGTH} characters.`);
  if (resourceType === ResourceType.RESOURCE_TYPE_CLUSTER && (resource !== EVERY || prefixed))
    throw refuse(`The cluster is named "${EVERY}", and has no prefixes.`);
}
