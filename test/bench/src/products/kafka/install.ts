import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, rename } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { Lab, type Program } from '../../harness/lab.js';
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
export async function findJdks(): Promise<[Jdk, ...Jdk[]]> {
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
  const [newest, ...older] = [...byVersion.values()].sort((a, b) =>
    b.version.localeCompare(a.version, 'en', { numeric: true }),
  );
  if (!newest) throw new Error(`Kafka needs a JDK, version ${OLDEST_JAVA} or later. Install one, and Maven.`);
  return [newest, ...older];
}

/** Puts the jars that a Maven project needs into a folder. */
export function fetchJars(lab: Lab, pomPath: string, folder: string): Promise<void> {
  console.error(`Fetching the jars of ${pomPath} with Maven`);
  return lab.run({
    name: 'Maven',
    command: [
      'mvn',
      '--batch-mode',
      '--quiet',
      `--file=${pomPath}`,
      `-Dkafka.version=${KAFKA_VERSION}`,
      `-DoutputDirectory=${folder}`,
      '-DincludeScope=runtime',
      'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies',
    ],
  });
}

export async function javaSources(folder: string): Promise<string[]> {
  return (await readdir(folder)).filter((name) => name.endsWith('.java')).map((name) => join(folder, name));
}

export function javac(jdk: Jdk, classPath: string, sources: readonly string[], folder: string): Program {
  const flags = ['--release', `${OLDEST_JAVA}`, '-proc:none', '-cp', classPath, '-d', folder];
  return { name: 'javac', command: [join(jdk.home, 'bin/javac'), ...flags, ...sources] };
}

/** Fetches Kafka unless it is cached, compiles our driver, and returns the JDKs that can run both. */
export async function installKafka(signal: AbortSignal): Promise<[Jdk, ...Jdk[]]> {
  const jdks = await findJdks();
  await using lab = await Lab.open(CACHE, signal);
  if (!existsSync(LIBRARIES)) {
    const download = join(lab.folder, 'libraries');
    await fetchJars(lab, join(KAFKA_SOURCES, 'pom.xml'), download);
    await rename(download, LIBRARIES);
  }
  await lab.run(javac(jdks[0], CLASS_PATH, await javaSources(KAFKA_SOURCES), DRIVER_CLASSES));
  return jdks;
}
