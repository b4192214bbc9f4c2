import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, rename } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { Lab } from '../../harness/lab.js';
import { CACHE, KAFKA_SOURCES } from '../../paths.js';

export const KAFKA_VERSION = '4.4.0';

const OLDEST_JAVA = 17;
const JDK_FOLDER = '/usr/lib/jvm';
const LIBRARIES = join(CACHE, `kafka-${KAFKA_VERSION}`);
const DRIVER_CLASSES = join(CACHE, 'kafka-driver');

export const CLASS_PATH = [DRIVER_CLASSES, join(LIBRARIES, '*')].join(delimiter);

export interface Jdk {
  readonly home: string;
  readonly version: string;
}

/** The JDKs on the path, in JAVA_HOME and in the system's folder that can run Kafka, newest first. */
async function findJdks(): Promise<Jdk[]> {
  const installed = existsSync(JDK_FOLDER) ? await readdir(JDK_FOLDER) : [];
  const homes = [...installed.map((name) => join(JDK_FOLDER, name)), process.env.JAVA_HOME ?? ''];
  const compilers = [...homes.map((home) => join(home, 'bin')), ...(process.env.PATH ?? '').split(delimiter)]
    .map((folder) => join(folder, 'javac'))
    .filter((path) => existsSync(path));

  const byVersion = new Map<string, Jdk>();
  for (const compiler of compilers) {
    const home = dirname(dirname(await realpath(compiler)));
    if (!existsSync(join(home, 'release'))) continue;
    const version = /^JAVA_VERSION="(.+)"$/m.exec(await readFile(join(home, 'release'), 'utf8'))?.[1] ?? '';
    if (Number.parseInt(version, 10) >= OLDEST_JAVA) byVersion.set(version, { home, version });
  }
  return [...byVersion.values()].sort((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }));
}

/** Fetches Kafka unless it is cached, compiles our driver, and returns the JDKs that can run both. */
export async function installKafka(signal: AbortSignal): Promise<[Jdk, ...Jdk[]]> {
  const [newest, ...older] = await findJdks();
  if (!newest) throw new Error(`Kafka needs a JDK, version ${OLDEST_JAVA} or later. Install one, and Maven.`);

  await using lab = await Lab.open(CACHE, signal);
  if (!existsSync(LIBRARIES)) {
    console.error(`Fetching Kafka ${KAFKA_VERSION} with Maven`);
    const download = join(lab.folder, 'libraries');
    await lab.run({
      name: 'Maven',
      command: [
        'mvn',
        '--batch-mode',
        '--quiet',
        `--file=${join(KAFKA_SOURCES, 'pom.xml')}`,
        `-Dkafka.version=${KAFKA_VERSION}`,
        `-DoutputDirectory=${download}`,
        '-DincludeScope=runtime',
        'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies',
      ],
    });
    await rename(download, LIBRARIES);
  }

  const sources = (await readdir(KAFKA_SOURCES)).filter((name) => name.endsWith('.java'));
  await lab.run({
    name: 'javac',
    command: [
      join(newest.home, 'bin/javac'),
      ...['--release', `${OLDEST_JAVA}`, '-proc:none', '-cp', CLASS_PATH, '-d', DRIVER_CLASSES],
      ...sources.map((name) => join(KAFKA_SOURCES, name)),
    ],
  });
  return [newest, ...older];
}
