import { didYouMean, messageOf } from '@tailrace/errors';
import { quote } from './quote.js';
import { TOPIC_SETTINGS, type TopicSetting } from './setting-table.js';
import { invalidTopicField } from './topic-rules.js';

export function checkSettingName(name: string): TopicSetting {
  const setting = TOPIC_SETTINGS.get(name);
  if (setting) return setting;
  const applied = [...TOPIC_SETTINGS].flatMap(([known, { effect }]) => (effect === 'applied' ? known : []));
  throw invalidTopicField(
    'config',
    `${quote(name)} is not a topic setting.${didYouMean(name, applied)} The settings are ${applied.join(', ')}.`,
  );
}

/** Checks names and values, and reduces values with units to plain numbers. */
export function checkTopicConfig(config: Readonly<Record<string, string>>): Record<string, string> {
  const reduced: Record<string, string> = {};
  for (const [name, text] of Object.entries(config)) {
    const { reduce } = checkSettingName(name);
    try {
      reduced[name] = reduce(text);
    } catch (error) {
      throw invalidTopicField('config', `${name}: ${messageOf(error)}`);
    }
  }
  return reduced;
}
