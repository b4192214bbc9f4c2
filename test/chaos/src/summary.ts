import { Violation, type ViolationKind } from '@tailrace/checker';
import { messageOf } from '@tailrace/errors';
import type { Outcome } from './chaos-run.js';

export function summary(seed: number, { load, faults, failure }: Outcome): string {
  // A run stops at its first violation, so only one that passed has counted to the end.
  const found = (kind: ViolationKind) => {
    if (failure instanceof Violation && failure.kind === kind) return 'FOUND';
    return failure ? 'not fully checked' : 0;
  };
  const rows: [string, unknown][] = [
    ['Seed', seed],
    ['Records acknowledged', load?.counts.acknowledged ?? 0],
    ['Failed, not written', load?.counts.notWritten ?? 0],
    ['Failed, may have been written', load?.counts.mayHaveBeenWritten ?? 0],
    ['Lost', found('lost')],
    ['Duplicated', found('duplicated')],
    ['Reordered', found('reordered')],
    ['Handled by the group', load?.counts.handled ?? 0],
    ['Dead letters', load?.counts.deadLetters ?? 0],
    ['Handovers of a partition', load?.counts.handovers ?? 0],
    ['Commits tried by zombies', load?.counts.zombieCommits ?? 0],
    ...Object.entries(load?.transfers ?? {}).map(([outcome, count]): [string, number] => [
      `Transactions: ${outcome}`,
      count,
    ]),
    ['Longest pause of a partition, ms', Math.round(load?.longestPauseMs ?? 0)],
    ['Faults', [...faults.values()].reduce((sum, count) => sum + count, 0)],
    ...[...faults].sort().map(([kind, count]): [string, number] => [`  ${kind}`, count]),
  ];
  const verdict = failure ? `FAILED: ${messageOf(failure)}` : 'Passed.';
  return [...rows.map(([label, value]) => `${label.padEnd(46)}${value}`), verdict].join('\n');
}
