import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect } from 'vitest';
import { compileJava, javaCommand, LOG_WARNINGS, MIRROR_MAKER_JARS } from '../harness/java.js';
import { inOwnLab } from '../harness/lab.js';

/** What each of Kafka's scripts runs, and a program of our own. */
const MAIN_CLASSES: Record<string, string> = {
  'connect-mirror-maker.sh': 'org.apache.kafka.connect.mirror.MirrorMaker',
  'kafka-acls.sh': 'org.apache.kafka.tools.AclCommand',
  'kafka-configs.sh': 'org.apache.kafka.tools.ConfigCommand',
  'kafka-console-consumer.sh': 'org.apache.kafka.tools.consumer.ConsoleConsumer',
  'kafka-console-producer.sh': 'org.apache.kafka.tools.ConsoleProducer',
  'kafka-consumer-groups.sh': 'org.apache.kafka.tools.consumer.group.ConsumerGroupCommand',
  'kafka-consumer-perf-test.sh': 'org.apache.kafka.tools.ConsumerPerformance',
  'kafka-delete-records.sh': 'org.apache.kafka.tools.DeleteRecordsCommand',
  'kafka-dump-log.sh': 'org.apache.kafka.tools.DumpLogSegments',
  'kafka-get-offsets.sh': 'org.apache.kafka.tools.GetOffsetShell',
  'kafka-producer-perf-test.sh': 'org.apache.kafka.tools.ProducerPerformance',
  'kafka-topics.sh': 'org.apache.kafka.tools.TopicCommand',
  'kafka-transactions.sh': 'org.apache.kafka.tools.TransactionsCommand',
  'write-orders': 'WriteOrders',
};

const classes = await compileJava(join(import.meta.dirname, 'toolbox'));

interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

export type Toolbox = Awaited<ReturnType<typeof openToolbox>>;

/** Runs command lines of Kafka's tools. A JVM's start costs more than most of them, so they take turns in one. */
export function openToolbox() {
  return inOwnLab(async (lab) => {
    const flags = [LOG_WARNINGS, `-Djava.io.tmpdir=${lab.folder}`];
    const { child } = lab.start({
      name: 'the toolbox',
      command: javaCommand('Toolbox', [], { classes, flags }),
    });
    const outcomes = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

    async function attempt(commandLine: string, input = ''): Promise<Outcome> {
      child.stdin.write(`${JSON.stringify({ ...parse(commandLine), input })}\n`);
      return JSON.parse((await lab.wait(commandLine, outcomes.next())).value);
    }

    /** Gives the lines of a tool that succeeds with nothing on stderr but what is expected. */
    async function run(commandLine: string, { input = '', stderr = '' } = {}): Promise<string[]> {
      const outcome = await attempt(commandLine, input);
      expect(outcome, `${commandLine}\n${outcome.stdout}`).toMatchObject({ code: 0, stderr });
      return linesOf(outcome.stdout);
    }

    return {
      attempt,
      run,

      /** The lines of a console consumer that stops after `count` records. */
      consume(address: string, count: number, options: string): Promise<string[]> {
        const limits = `--max-messages ${count} --timeout-ms 60000`;
        const stderr = consumerChatter(count);
        return run(`kafka-console-consumer.sh --bootstrap-server ${address} ${limits} ${options}`, {
          stderr,
        });
      },

      /** Starts a tool that runs until it is stopped, in a JVM of its own. `stop` gives its stderr. */
      start(commandLine: string) {
        const { mainClass, args } = parse(commandLine);
        const jars = mainClass.endsWith('MirrorMaker') ? MIRROR_MAKER_JARS : undefined;
        const running = lab.start({
          name: commandLine,
          command: javaCommand(mainClass, args, { jars, flags }),
        });
        let stderr = '';
        running.child.stderr.on('data', (chunk) => {
          stderr += chunk;
        });
        return { stop: () => running.stop('SIGTERM').then(() => stderr) };
      },

      /** Writes a scratch file, and gives its path. */
      async file(name: string, content: string | Uint8Array): Promise<string> {
        const path = join(lab.folder, name);
        await writeFile(path, content);
        return path;
      },
    };
  });
}

/** All that a console consumer has on stderr: a classic one's advice to try the newer protocol, and its count. */
export const consumerChatter = (count: number) =>
  expect.stringMatching(`^(The consumer rebalance protocol .*\n)?Processed a total of ${count} messages\n$`);

function parse(commandLine: string) {
  const [script = '', ...args] = commandLine.trim().split(/\s+/);
  const mainClass = MAIN_CLASSES[script];
  if (!mainClass) throw new Error(`${script} is not among the tools.`);
  return { mainClass, args };
}

/** The lines that are not blank, with one space between columns. */
export function linesOf(output: string): string[] {
  return output
    .split('\n')
    .map((line) => line.trim().replace(/\s+/g, ' '))
    .filter(Boolean);
}
