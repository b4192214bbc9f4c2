import { systemError } from '../failures.js';
import { Inode } from './inode.js';
import type { SeededRandom } from './random.js';

export type Entry = Folder | Inode;

export class Folder {
  cached = new Map<string, Entry>();
  readonly durable = new Map<string, Entry>();
}

/** A name in a folder. */
interface Slot {
  readonly folder: Folder;
  readonly name: string;
}

interface Edit extends Slot {
  readonly entry: Entry | undefined;
}

/** A creation, removal or rename. Its edits reach the disk together or not at all. */
interface Change {
  readonly sequence: number;
  readonly edits: readonly Edit[];
}

/** The names on a disk. Unsynced changes survive independently, except that those to one name keep their order. */
export class FolderTree {
  readonly #root = new Folder();
  #unsynced: Change[] = [];
  #changeCount = 0;

  /** A sync covers only the changes made before it began: this many. */
  get changeCount(): number {
    return this.#changeCount;
  }

  find(path: string): Entry | undefined {
    let entry: Entry | undefined = this.#root;
    for (const name of namesOf(path)) {
      if (entry instanceof Inode) throw systemError('ENOTDIR', 'stat', path);
      entry = entry?.cached.get(name);
    }
    return entry;
  }

  folder(path: string): Folder {
    const entry = this.find(path);
    if (entry instanceof Folder) return entry;
    throw systemError(entry ? 'ENOTDIR' : 'ENOENT', 'opendir', path);
  }

  file(path: string): Inode {
    const entry = this.find(path);
    if (entry instanceof Inode) return entry;
    throw systemError(entry ? 'EISDIR' : 'ENOENT', 'open', path);
  }

  *files(folder = this.#root): Generator<Inode> {
    for (const entry of folder.cached.values()) {
      if (entry instanceof Inode) yield entry;
      else yield* this.files(entry);
    }
  }

  createIfMissing(path: string): void {
    if (!this.find(path)) this.#change({ ...this.#slot(path), entry: new Inode() });
  }

  makeFolder(path: string): void {
    if (this.find(path) instanceof Inode) throw systemError('EEXIST', 'mkdir', path);
    let folder = this.#root;
    for (const name of namesOf(path)) {
      if (!folder.cached.has(name)) this.#change({ folder, name, entry: new Folder() });
      folder = folder.cached.get(name) as Folder;
    }
  }

  /** Removes one name at a time, the deepest first, for as long as `goOn` allows. */
  remove(path: string, goOn: () => boolean = () => true): void {
    const removeSlot = ({ folder, name }: Slot): boolean => {
      const entry = folder.cached.get(name);
      const inside =
        entry instanceof Folder ? [...entry.cached.keys()].map((name) => ({ folder: entry, name })) : [];
      if (!inside.every(removeSlot) || !goOn()) return false;
      this.#change({ folder, name, entry: undefined });
      return true;
    };
    if (this.find(path)) removeSlot(this.#slot(path));
  }

  rename(from: string, to: string): void {
    const entry = this.find(from);
    const replaced = this.find(to);
    if (!entry) throw systemError('ENOENT', 'rename', from);
    if (entry === replaced) return;
    if (replaced instanceof Inode && entry instanceof Folder) throw systemError('ENOTDIR', 'rename', to);
    if (replaced instanceof Folder && entry instanceof Inode) throw systemError('EISDIR', 'rename', to);
    if (replaced instanceof Folder && replaced.cached.size > 0) throw systemError('ENOTEMPTY', 'rename', to);
    this.#change({ ...this.#slot(from), entry: undefined }, { ...this.#slot(to), entry });
  }

  sync(folder: Folder, changeCount: number): void {
    // A rename between folders brings along the earlier changes to its other name.
    const synced = new Set<Change>();
    const elsewhere: Slot[] = [];
    for (const change of this.#unsynced.toReversed()) {
      const covered = change.sequence < changeCount && change.edits.some((edit) => edit.folder === folder);
      if (!covered && !touches(change, elsewhere)) continue;
      synced.add(change);
      elsewhere.push(...change.edits.filter((edit) => edit.folder !== folder));
    }
    for (const change of [...synced].reverse()) apply(change, 'durable');
    this.#unsynced = this.#unsynced.filter((change) => !synced.has(change));
  }

  powerCut(random: SeededRandom): void {
    const forgotten: Slot[] = [];
    const keepChance = random.pick([0, 0.5, 0.9]);
    for (const change of this.#unsynced.splice(0)) {
      if (random.chance(keepChance) && !touches(change, forgotten)) apply(change, 'durable');
      else forgotten.push(...change.edits);
    }
    const reload = (folder: Folder) => {
      folder.cached = new Map(folder.durable);
      for (const entry of folder.cached.values()) {
        if (entry instanceof Folder) reload(entry);
        else entry.powerCut(random);
      }
    };
    reload(this.#root);
  }

  #slot(path: string): Slot {
    const names = namesOf(path);
    const name = names.pop();
    if (name === undefined) throw systemError('EBUSY', 'change', path);
    return { folder: this.folder(names.join('/')), name };
  }

  #change(...edits: Edit[]): void {
    const change = { sequence: this.#changeCount++, edits };
    apply(change, 'cached');
    this.#unsynced.push(change);
  }
}

/** Every path starts at the root, and either system's separator will do. */
function namesOf(path: string): string[] {
  const names: string[] = [];
  for (const name of path.split(/[/\\]/)) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return names;
}

function apply({ edits }: Change, state: 'cached' | 'durable'): void {
  for (const { folder, name, entry } of edits) {
    if (entry) folder[state].set(name, entry);
    else folder[state].delete(name);
  }
}

function touches({ edits }: Change, slots: readonly Slot[]): boolean {
  return edits.some((edit) => slots.some(({ folder, name }) => edit.folder === folder && edit.name === name));
}
