import { basename, delimiter, join } from 'node:path';
import { KAFKA_SOURCES } from '../../bench/src/paths.js';
import {
  fetchJars,
  findJdks,
  javac,
  javaSources,
  KAFKA_VERSION,
} from '../../bench/src/products/kafka/install.js';
import { cached } from './cache.js';

const POM = join(import.meta.dirname, 'pom.xml');
const MIRROR_MAKER_POM = join(import.meta.dirname, 'mirror-maker.pom.xml');

/** These JVMs are short-lived and share two cores, so a quick start matters more than top speed. */
const FRUGAL_FLAGS = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData', '-Xmx512m'];

/** For `JavaOptions.flags`. */
export const LOG_WARNINGS = `-Dlog4j2.configurationFile=${join(import.meta.dirname, 'log4j2.properties')}`;

const [jdk] = await findJdks();

/** Kafka's broker, clients, tools and Streams. */
const KAFKA_JARS = await cached(
  `kafka-${KAFKA_VERSION}`,
  [POM, join(KAFKA_SOURCES, 'pom.xml')],
  (folder, lab) => fetchJars(lab, POM, folder),
);

/** For `JavaOptions.jars`. */
export const MIRROR_MAKER_JARS = await cached('mirror-maker', [MIRROR_MAKER_POM], (folder, lab) =>
  fetchJars(lab, MIRROR_MAKER_POM, folder),
);

export interface JavaOptions {
  /** A folder of jars, in place of Kafka's. */
  jars?: string;
  /** A folder from `compileJava`. */
  classes?: string;
  /** More flags for the JVM, which override the usual ones. */
  flags?: string[];
}

/** Compiles a folder's Java files against Kafka, and gives the folder of their classes. */
export async function compileJava(sourceFolder: string): Promise<string> {
  const sources = await javaSources(sourceFolder);
  return cached(`${basename(sourceFolder)}-classes`, sources, (folder, lab) =>
    lab.run(javac(jdk, join(KAFKA_JARS, '*'), sources, folder)),
  );
}

/** The command for a main class. Give it to `lab.start` for a program that runs until it is stopped. */
export function javaCommand(mainClass: string, args: string[], options: JavaOptions = {}) {
  const { jars = KAFKA_JARS, classes, flags = [] } = options;
  const classPath = [join(jars, '*'), ...(classes ? [classes] : [])].join(delimiter);
  return [join(jdk.home, 'bin/java'), ...FRUGAL_FLAGS, ...flags, '-cp', classPath, mainClass, ...args];
}
