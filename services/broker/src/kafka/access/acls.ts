import type { Acl } from '@tailrace/rpc';
import { type CallController, excessOf, withController } from '../admin/changes.js';
import { failure, type KafkaFailure, kafkaFailure } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { fromKafkaAcl, fromKafkaFilter, type KafkaAcl, Permission, toKafkaAcl } from './acl-terms.js';

/** MirrorMaker and UIs ask, and go on without ACLs only when given this code. */
const DISABLED = failure(
  'SECURITY_DISABLED',
  'This cluster runs without authentication, so ACLs do not apply.',
);
const WOULD_WIDEN = failure(
  'INVALID_REQUEST',
  'An ACL that denies was refused, so none in its request was created.',
);

export const describeAcls: Handler<'DescribeAcls'> = {
  versions: [1, 3],
  async handle(filter, context) {
    if (isDisabled(context)) return { ...DISABLED, resources: [] };
    try {
      const filters = fromKafkaFilter(filter);
      const lists = await withController(context, (call) =>
        Promise.all(filters.map((filter) => call('listAcls', { filter }))),
      );
      return { resources: byResource(lists.flatMap(({ acls }) => acls)) };
    } catch (error) {
      return { ...kafkaFailure(error), resources: [] };
    }
  },
};

export const createAcls: Handler<'CreateAcls'> = {
  versions: [1, 3],
  async handle({ creations }, context) {
    const translate = (acl: KafkaAcl) => fromKafkaAcl(acl, context.core.security?.serviceName ?? '');
    const results = await changeTogether(context, creations, translate, async (acls, call) => {
      const denialCount = creations.filter(({ permissionType }) => permissionType === Permission.deny).length;
      if (acls.filter(({ denies }) => denies).length < denialCount) return acls.map(() => WOULD_WIDEN);
      await call('createAcls', { acls });
      return acls.map(() => ({}));
    });
    return { results };
  },
};

export const deleteAcls: Handler<'DeleteAcls'> = {
  versions: [1, 3],
  async handle({ filters }, context) {
    const outcomes = await changeTogether(context, filters, fromKafkaFilter, async (groups, call) => {
      const { removed } = await call('deleteAcls', { filters: groups.flat() });
      return groups.map(({ length }) => ({
        matchingAcls: removed.splice(0, length).flatMap(({ acls }) => acls.map(toKafkaAcl)),
      }));
    });
    return { filterResults: outcomes.map((outcome) => ({ matchingAcls: [], ...outcome })) };
  },
};

/**
 * The entries that translate go to the controller in one call, so an ACL that allows never acts without the one beside
 * it that denies, and a user can give up its own rights. `change` gives a result for each of them, in order.
 */
async function changeTogether<Entry, Change, Result>(
  context: RequestContext,
  entries: readonly Entry[],
  translate: (entry: Entry) => Change,
  change: (changes: Change[], call: CallController) => Promise<Result[]>,
): Promise<(Result | KafkaFailure)[]> {
  const refusal = isDisabled(context) ? DISABLED : excessOf(entries);
  if (refusal) return entries.map(() => refusal);

  const changes: Change[] = [];
  const refusals = entries.map((entry) => {
    try {
      changes.push(translate(entry));
      return undefined;
    } catch (error) {
      return kafkaFailure(error);
    }
  });
  const outcomes = await withController(context, async (call) =>
    changes.length > 0 ? change(changes, call) : [],
  ).catch((error) => changes.map(() => kafkaFailure(error)));
  let next = 0;
  return refusals.map((each) => each ?? (outcomes[next++] as Result | KafkaFailure));
}

function isDisabled({ principal }: RequestContext): boolean {
  return principal.kind === 'anyone';
}

function byResource(acls: readonly Acl[]) {
  const resources = new Map<string, KafkaAcl & { acls: KafkaAcl[] }>();
  for (const acl of acls.map(toKafkaAcl)) {
    const key = `${acl.resourceType} ${acl.patternType} ${acl.resourceName}`;
    const resource = resources.get(key) ?? { ...acl, acls: [] };
    resource.acls.push(acl);
    resources.set(key, resource);
  }
  return [...resources.values()];
}
