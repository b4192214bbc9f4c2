// A user's program, compiled as an ES module and as CommonJS. It is given a broker and a topic that does not exist.
import { Admin, TailraceError } from '@tailrace/admin';

async function main(brokers: string, name: string) {
  await using admin = new Admin({ brokers });
  await admin.createTopic({ name, partitions: 3, config: { 'retention.ms': '7d' } });
  // This loads the package's own producer and consumer.
  await admin.replayDeadLetters({ from: name, to: 'copies' });
  // @ts-expect-error: options are typed.
  const error = await admin.createTopic({ name, partitions: 'three' }).catch((thrown: unknown) => thrown);
  const { partitions } = await admin.describeTopic(name);
  return { partitions: partitions.length, error: error instanceof TailraceError && error.code };
}

main(process.argv[2], process.argv[3]).then((result) => console.log(JSON.stringify(result)));
