import { APIS, type ApiName, KafkaError, type ResponseInput } from '@tailrace/kafka-protocol';
import { ADMIN_HANDLERS } from './admin/index.js';
import type { DataContext } from './data/context.js';
import { DATA_HANDLERS } from './data/index.js';
import { GROUP_HANDLERS } from './groups/index.js';
import type { Handler, Handlers } from './handler.js';

const SOFTWARE_LABEL = /^[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?$/;

const apiVersions: Handler<'ApiVersions'> = {
  versions: [0, 4],
  handle({ clientSoftwareName, clientSoftwareVersion }, { version }) {
    const isValid =
      version < 3 || [clientSoftwareName, clientSoftwareVersion].every((label) => SOFTWARE_LABEL.test(label));
    return isValid ? { apiKeys: ADVERTISED } : { errorCode: KafkaError.INVALID_REQUEST, apiKeys: [] };
  },
};

/** Every API but Produce, whose requests overlap. */
export const HANDLERS: Handlers<DataContext> = {
  ApiVersions: apiVersions,
  ...DATA_HANDLERS,
  ...GROUP_HANDLERS,
  ...ADMIN_HANDLERS,
};

const ADVERTISED = [
  // Versions below 3 are refused, as in Kafka. Older librdkafka compresses only if it sees version 0.
  rangeOf('Produce', [0, APIS.Produce.maxVersion]),
  ...Object.entries(HANDLERS).map(([name, { versions }]) => rangeOf(name as ApiName, versions)),
].sort((a, b) => a.apiKey - b.apiKey);

/** Sent in version 0, which every client can read, to one that asked in a version that is too new. */
export const UNSUPPORTED_API_VERSIONS: ResponseInput<'ApiVersions'> = {
  errorCode: KafkaError.UNSUPPORTED_VERSION,
  apiKeys: [rangeOf('ApiVersions', apiVersions.versions)],
};

function rangeOf(name: ApiName, [minVersion, maxVersion]: readonly [number, number]) {
  return { apiKey: APIS[name].key, minVersion, maxVersion };
}
