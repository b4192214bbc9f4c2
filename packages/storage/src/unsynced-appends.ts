import { Queue } from '@tailrace/platform';
import type { PartitionLog } from './log/partition-log.js';
import type { Run } from './write-ahead.js';

/** What each commit that is not durable yet adds to each log. */
export class UnsyncedAppends {
  readonly #commits = new Queue<{ readonly sequence: number; readonly runs: Map<PartitionLog, Run> }>();

  /** Follows an append. */
  note(sequence: number, log: PartitionLog, sizeBytes: number): void {
    let commit = this.#commits.at(this.#commits.length - 1);
    if (commit?.sequence !== sequence) {
      commit = { sequence, runs: new Map() };
      this.#commits.push(commit);
    }
    const run = commit.runs.get(log);
    if (run) {
      run.end = log.end;
      run.sizeBytes += sizeBytes;
    } else {
      commit.runs.set(log, { log, end: log.end, sizeBytes });
    }
  }

  /** For the oldest commit or the next: the journal starts a commit just before it reports the last one as synced. */
  runsOf(sequence: number): Run[] {
    const commit = [this.#commits.at(0), this.#commits.at(1)].find((commit) => commit?.sequence === sequence);
    return commit ? [...commit.runs.values()] : [];
  }

  /** Forgets the oldest commit, which this is. */
  take(sequence: number): Run[] {
    const runs = this.runsOf(sequence);
    if (runs.length > 0) this.#commits.shift();
    return runs;
  }
}
