import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';

/** The timestamp of each partition's first record. Each later one's is a second more. */
export const FIRST_TIMESTAMP = Date.UTC(2026, 0, 1);

const pick = (object, ...names) => Object.fromEntries(names.map((name) => [name, object[name]]));
/** As it is after a trip through contents.json. */
const plain = (value) => JSON.parse(JSON.stringify(value));

/** What a controller knows by itself. */
export async function surveyMetadata(admin) {
  return plain({
    topics: await admin.listTopics(),
    users: await admin.listUsers(),
    acls: (await admin.listAcls({})).map((acl) => [acl.user, acl]).sort(byJson),
    quotas: (await admin.listQuotas()).sort(byJson),
  });
}

const byJson = (a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);

/** All that clients can see of a cluster, and that a restart leaves as it is. */
export async function survey(clientOptions) {
  await using admin = new Admin(clientOptions);
  const metadata = await surveyMetadata(admin);
  return plain({
    metadata,
    logs: await inTurn(metadata.topics, (name) => surveyTopic(admin, clientOptions, name)),
    groups: await inTurn(await admin.listGroups(), (name) => surveyGroup(admin, name)),
    transactions: (await admin.listTransactions()).map((transaction) =>
      pick(transaction, 'transactionalId', 'state', 'producerId', 'epoch', 'timeoutMs', 'startedMs'),
    ),
  });
}

/** All at once, the clients' handshakes could miss their deadline on a busy machine. */
async function inTurn(list, describe) {
  const descriptions = [];
  for (const { name } of list) descriptions.push(await describe(name));
  return descriptions;
}

async function surveyTopic(admin, clientOptions, name) {
  const [{ partitions }, offsets, committed, uncommitted] = await Promise.all([
    admin.describeTopic(name),
    admin.listOffsets(name, { timestamp: FIRST_TIMESTAMP + 20_000 }),
    readTopic(clientOptions, name),
    readTopic({ ...clientOptions, isolation: 'uncommitted' }, name),
  ]);
  return { name, replicas: partitions.map(({ replicas }) => replicas), offsets, committed, uncommitted };
}

/** A list for each partition. */
export async function readTopic(options, topic) {
  await using consumer = new Consumer({ ...options, topics: [topic] });
  const partitions = (await consumer.positions()).map(() => []);
  for await (const record of consumer.records({ untilEnd: true })) {
    const { partition, offset, timestamp, key, value, headers } = record;
    partitions[partition].push({
      offset,
      timestamp,
      key: key?.toString() ?? null,
      value: value?.toString() ?? null,
      headers: headers.map((header) => `${header.key}=${header.value}`),
    });
  }
  return partitions;
}

async function surveyGroup(admin, name) {
  const { state, members, partitions } = await admin.describeGroup(name);
  return {
    name,
    state,
    members: members.map((member) => pick(member, 'id', 'clientId', 'instanceId', 'partitions')),
    partitions: partitions.map((each) => pick(each, 'topic', 'partition', 'owner', 'committedOffset')),
  };
}
