import type { ChildProcess } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Violation } from '@tailrace/checker';
import { end, start } from '@tailrace/hosts';
import { deferred } from '@tailrace/platform';
import type { Cluster } from './cluster.js';
import type { LoadReport } from './load-report.js';
import { CLIENTS } from './topology.js';

const LOAD_PROCESS = fileURLToPath(new URL('load-process.js', import.meta.url));

/** The workload and its checker. They need a process of their own, to be behind links that can be cut. */
export class Load {
  latest: LoadReport | undefined;
  readonly #child: ChildProcess;
  readonly #endOffsets = deferred<number[]>();
  readonly #audited = deferred();

  constructor(cluster: Cluster, onFailure: (error: Error) => void) {
    const { group, bank } = cluster.eventFiles;
    const command = [process.execPath, LOAD_PROCESS, group, bank, ...cluster.brokers];
    this.#child = start(cluster.network.host(CLIENTS).namespace.inside(command), {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    this.#child.on('error', onFailure);
    this.#child.on('exit', (code, signal) => onFailure(new Error(`The load ended with ${code ?? signal}.`)));
    this.#child.on('message', (report: LoadReport) => {
      this.latest = { ...this.latest, ...report };
      const { endOffsets, transfers, violation } = report;
      if (endOffsets) this.#endOffsets.resolve(endOffsets);
      if (transfers) this.#audited.resolve();
      // The message already starts with its kind.
      if (violation) onFailure(Object.assign(new Violation(violation.kind, ''), violation));
    });
  }

  /** Resolves with each partition's end offset, if the final checks pass. */
  finish(): Promise<number[]> {
    this.#child.send('finish');
    return this.#endOffsets.promise;
  }

  /** Call it after `finish`, once the tellers and clerks have gone. Resolves if the bank's checks pass. */
  audit(): Promise<void> {
    this.#child.send('audit');
    return this.#audited.promise;
  }

  close(): Promise<void> {
    return end(this.#child);
  }
}
