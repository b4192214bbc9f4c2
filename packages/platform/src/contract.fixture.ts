import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Platform } from './platform.js';

/** A platform and an empty folder on its disk. */
export type Scenario = (platform: Platform, folder: string) => Promise<void>;
export type RunScenario = (scenario: Scenario) => Promise<void>;

export async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'tailrace-platform-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export function onRealPlatform(platform: Platform): RunScenario {
  return async (scenario) => scenario(platform, await temporaryFolder());
}

/** Bytes in which a missing, repeated or swapped piece shows. */
export function pattern(sizeBytes: number) {
  const bytes = Buffer.alloc(sizeBytes + 3);
  for (let at = 0; at < sizeBytes; at += 4) bytes.writeInt32LE(Math.imul(at + 1, 0x9e3779b1), at);
  return bytes.subarray(0, sizeBytes);
}

export async function createFile({ disk }: Pick<Platform, 'disk'>, path: string, content: Buffer | string) {
  const file = await disk.open(path, 'write');
  await file.write([Buffer.from(content)], 0);
  return file;
}
