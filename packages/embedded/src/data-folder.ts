import { join, resolve } from 'node:path';
import { TailraceError } from '@tailrace/errors';
import type { Disk, Platform } from '@tailrace/platform';
import { TemporaryFolder } from './temporary-folder.js';

/** A cluster's folder: `controller/`, then `broker-1/`, `broker-2/` and so on. */
export class DataFolder {
  readonly path: string;
  readonly #temporary: TemporaryFolder | undefined;
  readonly #disk: Disk;

  constructor(platform: Platform, path: string | undefined) {
    if (path === undefined) {
      this.#temporary = new TemporaryFolder(platform);
      this.path = this.#temporary.path;
    } else {
      this.path = resolve(path);
    }
    this.#disk = platform.disk;
  }

  get temporary(): boolean {
    return this.#temporary !== undefined;
  }

  get controller(): string {
    return join(this.path, 'controller');
  }

  broker(id: number): string {
    return join(this.path, `broker-${id}`);
  }

  /** How many brokers to start. Fewer than have data here would leave their partitions offline. */
  async clusterSize(wanted: number | undefined): Promise<number> {
    const names = await this.#disk.list(this.path);
    const held = Math.max(1, ...names.map((name) => Number(/^broker-(\d{1,3})$/.exec(name)?.[1] ?? 0)));
    if (wanted === undefined || wanted >= held) return wanted ?? held;
    throw new TailraceError(
      'WRONG_DATA_DIRECTORY',
      `${this.path} holds the data of ${held} brokers, so a size of ${wanted} would leave partitions offline. ` +
        `Use a size of ${held} or more, or another data directory.`,
    );
  }

  async release(): Promise<void> {
    await this.#temporary?.remove();
  }
}
