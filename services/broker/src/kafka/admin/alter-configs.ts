import type { RequestOf, ResponseInput } from '@tailrace/kafka-protocol';
import { checkSettingName, checkTopicName, invalidTopicField, quote, TOPIC_SETTINGS } from '@tailrace/rpc';
import { KafkaRefusal } from '../errors.js';
import type { Handler, RequestContext } from '../handler.js';
import { changeAll } from './changes.js';
import { brokerEntries, keyOfResource, ResourceType } from './config-entries.js';
import { knownTopic } from './look-up.js';

type Request = RequestOf<'IncrementalAlterConfigs'>;
type Resource = Request['resources'][number];
type Edit = Resource['configs'][number];

const Operation = { set: 0, delete: 1, append: 2, subtract: 3 } as const;

export const incrementalAlterConfigs: Handler<'IncrementalAlterConfigs'> = {
  versions: [0, 1],
  handle: (request, context) => alter(request, context, { resetsOthers: false }),
};

export const alterConfigs: Handler<'AlterConfigs'> = {
  versions: [0, 2],
  handle({ resources, validateOnly }, context) {
    const asEdits = resources.map((resource) => ({
      ...resource,
      configs: resource.configs.map((config) => ({ ...config, configOperation: Operation.set })),
    }));
    return alter({ resources: asEdits, validateOnly }, context, { resetsOthers: true });
  },
};

async function alter(
  { resources, validateOnly }: Request,
  context: RequestContext,
  { resetsOthers }: { resetsOthers: boolean },
): Promise<ResponseInput<'AlterConfigs'>> {
  const outcomes = await changeAll(context, {
    items: resources,
    keyOf: (resource) => keyOfResource(resource),
    async change(resource, call) {
      const { resourceType, resourceName: name, configs: edits } = resource;
      checkEdits(edits);
      if (resourceType !== ResourceType.topic) {
        checkBrokerUnchanged(context, resource);
        return {};
      }
      checkTopicName(name);
      const setConfig: Record<string, string> = {};
      const deleted = new Set<string>();
      for (const edit of edits) {
        if (edit.configOperation === Operation.delete) deleted.add(edit.name);
        else setConfig[edit.name] = valueAfter(context, name, edit);
      }
      // Deleting an unknown name succeeds: MirrorMaker deletes whatever its source, of any version, has at a default.
      const resetConfig = [...TOPIC_SETTINGS.keys()].filter((setting) =>
        resetsOthers ? !(setting in setConfig) : deleted.has(setting),
      );
      await call('alterTopic', { name, setConfig, resetConfig, validateOnly });
      return {};
    },
  });
  return {
    responses: outcomes.map(({ item: { resourceType, resourceName }, outcome }) => ({
      resourceType,
      resourceName,
      ...outcome,
    })),
  };
}

function checkEdits(edits: readonly Edit[]): void {
  const seen = new Set<string>();
  for (const { name, value, configOperation } of edits) {
    const refuse = (reason: string) => new KafkaRefusal('INVALID_REQUEST', `${quote(name)} ${reason}.`);
    if (seen.has(name)) throw refuse('is named more than once');
    if (configOperation < Operation.set || configOperation > Operation.subtract)
      throw refuse(`has the unknown operation ${configOperation}`);
    if (value === null && configOperation !== Operation.delete) throw refuse('needs a value');
    seen.add(name);
  }
}

function valueAfter(context: RequestContext, topic: string, { name, value, configOperation }: Edit): string {
  const { type, defaultValue } = checkSettingName(name);
  if (configOperation === Operation.set) return value as string;
  if (type !== 'list') throw invalidTopicField('config', `${name} is not a list. Set it, or delete it.`);
  const { config } = knownTopic(context, 'alterTopicSettings', topic).topic;
  const members = new Set(membersOf(config[name] ?? (defaultValue as string)));
  for (const member of membersOf(value as string)) {
    if (configOperation === Operation.append) members.add(member);
    else members.delete(member);
  }
  return [...members].join();
}

function membersOf(list: string): string[] {
  return list.split(',').flatMap((member) => member.trim() || []);
}

/** Tools write back what they read, and delete throttles that were never set. */
function checkBrokerUnchanged(context: RequestContext, resource: Resource): void {
  context.guard.require('alterBrokerSettings');
  const current = new Map(brokerEntries(context, resource).map(({ name, value }) => [name, value]));
  for (const { name, value, configOperation } of resource.configs) {
    if (configOperation === Operation.delete) continue;
    if (configOperation === Operation.set && current.get(name) === value) continue;
    throw new KafkaRefusal(
      'INVALID_REQUEST',
      `${quote(name)} cannot be changed on a running broker. Use a topic's settings, or the broker's flags.`,
    );
  }
}
