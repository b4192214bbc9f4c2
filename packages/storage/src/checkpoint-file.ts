import { join } from 'node:path';
import { TailraceError } from '@tailrace/errors';
import { type Disk, readStateFile, writeStateFile } from '@tailrace/platform';
import { FORMAT_VERSIONS } from './format-versions.js';
import type { JournalLayout, JournalPoint } from './journal/format.js';
import type { LogState } from './log/log-state.js';
import { isCheckpoint } from './shapes.js';

const FORMAT = { kind: 'checkpoint', version: FORMAT_VERSIONS.checkpoint, hasShape: isCheckpoint };

export interface ShardFolders {
  /** Holds the checkpoint and the logs. */
  readonly data: string;
  readonly journal: string;
  /** Made by this start, so that the journal is known to be empty. */
  readonly isNew?: boolean;
}

/** A shard's logs as they stood at one point of its journal. Their segments are durable up to there. */
export interface Checkpoint {
  readonly journal: JournalLayout;
  readonly next: JournalPoint;
  readonly nextLogId: number;
  readonly logs: readonly LogState[];
}

export function logsFolder(folders: ShardFolders): string {
  return join(folders.data, 'logs');
}

/** For what belongs to no log any more, and may yet be wanted. */
export function asideFolder(folders: ShardFolders): string {
  return join(folders.data, 'set-aside');
}

/** The copy is for a repair. It goes first, so that it never needs a part of the journal that has been used again. */
export async function writeCheckpoint(
  disk: Disk,
  folders: ShardFolders,
  checkpoint: Checkpoint,
): Promise<void> {
  await writeStateFile(disk, copyPath(folders), FORMAT, checkpoint);
  await writeStateFile(disk, checkpointPath(folders), FORMAT, checkpoint);
}

export function readCheckpointCopy(disk: Disk, folders: ShardFolders): Promise<Checkpoint | undefined> {
  return readStateFile<Checkpoint>(disk, copyPath(folders), FORMAT);
}

export async function readCheckpoint(disk: Disk, folders: ShardFolders): Promise<Checkpoint> {
  const checkpoint = await readStateFile<Checkpoint>(disk, checkpointPath(folders), FORMAT);
  if (checkpoint) return checkpoint;
  throw new TailraceError(
    'WRONG_DATA_DIRECTORY',
    `${checkpointPath(folders)} is missing, and the shard's logs cannot be opened without it. Nothing was changed.`,
  );
}

function copyPath(folders: ShardFolders): string {
  return `${checkpointPath(folders)}.copy`;
}

export function checkpointPath(folders: ShardFolders): string {
  return join(folders.data, 'checkpoint');
}
