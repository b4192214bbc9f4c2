import { unknownFormat } from '@tailrace/errors';
import { BLOCK_BYTES, type Disk, type DiskFile, mustSync, withFile } from '@tailrace/platform';
import { crc32c } from '@tailrace/records/checksum';
import { damaged } from '../store-errors.js';

/**
 * The head says how much of which log has been committed. So a bad byte before that point is damage, and whatever
 * lies after it was never acknowledged: the two cannot be mistaken for each other.
 *
 * The file is two equal blocks, overwritten and synced one after the other, so that one is always whole:
 *
 *      0  u32  CRC-32C of the rest of the block
 *      4  u32  format version, of this file and the logs
 *      8  u32  which log, 0 or 1
 *     12  u32  CRC-32C of the committed bytes of that log
 *     16  f64  their number
 */
export interface Head {
  readonly log: 0 | 1;
  readonly checksum: number;
  readonly lengthBytes: number;
}

export const FORMAT_VERSION = 1;
const COPY_POSITIONS = [0, BLOCK_BYTES];

export class HeadFile {
  readonly #path: string;
  readonly #file: DiskFile;

  constructor(path: string, file: DiskFile) {
    this.#path = path;
    this.#file = file;
  }

  /** The caller syncs the folder. */
  static async create(disk: Disk, path: string): Promise<void> {
    const temporary = `${path}.tmp`;
    await withFile(disk, temporary, 'write', (file) =>
      new HeadFile(temporary, file).write({ log: 0, checksum: 0, lengthBytes: 0 }),
    );
    await disk.rename(temporary, path);
  }

  /** Also restores a copy that is torn, damaged or behind. */
  async recover(): Promise<Head> {
    const copies = COPY_POSITIONS.map((position) => ({ position, block: Buffer.alloc(BLOCK_BYTES) }));
    for (const { position, block } of copies) await this.#file.read(block, position);
    const whole = copies.find(({ block }) => block.readUInt32LE(0) === crc32c(block.subarray(4)))?.block;
    if (!whole) throw damaged(this.#path, 'does not match its checksum');
    const version = whole.readUInt32LE(4);
    if (version !== FORMAT_VERSION) throw unknownFormat(this.#path, version, FORMAT_VERSION);

    // A process that was killed may have left the copy that was read here unsynced.
    await mustSync(this.#path, this.#file.sync());
    for (const { position, block } of copies) {
      if (!block.equals(whole)) await this.#writeCopy(whole, position);
    }
    return {
      log: whole.readUInt32LE(8) === 0 ? 0 : 1,
      checksum: whole.readUInt32LE(12),
      lengthBytes: whole.readDoubleLE(16),
    };
  }

  async write(head: Head): Promise<void> {
    const block = Buffer.alloc(BLOCK_BYTES);
    block.writeUInt32LE(FORMAT_VERSION, 4);
    block.writeUInt32LE(head.log, 8);
    block.writeUInt32LE(head.checksum, 12);
    block.writeDoubleLE(head.lengthBytes, 16);
    block.writeUInt32LE(crc32c(block.subarray(4)), 0);
    for (const position of COPY_POSITIONS) await this.#writeCopy(block, position);
  }

  async #writeCopy(block: Buffer, position: number): Promise<void> {
    await this.#file.write([block], position);
    await mustSync(this.#path, this.#file.sync());
  }
}
