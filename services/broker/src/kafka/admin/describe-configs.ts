import { checkTopicName } from '@tailrace/rpc';
import type { Handler, RequestContext } from '../handler.js';
import { answerInTurns, onePerKey } from '../lists.js';
import { adminFailure } from './changes.js';
import {
  brokerEntries,
  type ConfigEntry,
  keyOfResource,
  type Resource,
  ResourceType,
  topicEntries,
} from './config-entries.js';
import { knownTopic } from './look-up.js';

export const describeConfigs: Handler<'DescribeConfigs'> = {
  versions: [1, 4],
  async handle({ resources, includeSynonyms, includeDocumentation }, context) {
    const distinct = onePerKey(resources, keyOfResource);
    const results = await answerInTurns(context, distinct, ({ configurationKeys, ...resource }) => {
      const wanted = new Set(configurationKeys);
      try {
        const configs = entriesOf(context, resource)
          .filter(({ name }) => wanted.size === 0 || wanted.has(name))
          .map((entry) => ({
            ...entry,
            synonyms: includeSynonyms ? entry.synonyms : [],
            documentation: includeDocumentation ? entry.documentation : null,
          }));
        return { ...resource, configs };
      } catch (error) {
        return { ...resource, ...adminFailure(error), configs: [] };
      }
    });
    return { results };
  },
};

function entriesOf(context: RequestContext, resource: Resource): ConfigEntry[] {
  if (resource.resourceType !== ResourceType.topic) {
    context.guard.require('describeBrokerSettings');
    return brokerEntries(context, resource);
  }
  checkTopicName(resource.resourceName);
  return topicEntries(knownTopic(context, 'describeTopicSettings', resource.resourceName).topic);
}
