import type { GroupCounts, TransferCounts, ViolationKind, WorkloadCounts } from '@tailrace/checker';

/** What the load's process says, once a second and at its end. */
export interface LoadReport {
  readonly counts: WorkloadCounts & GroupCounts;
  /** The group's, as `host:port`. */
  readonly coordinator: string | undefined;
  /** The longest that a partition has gone without an acknowledgement. */
  readonly longestPauseMs: number;
  /** By partition, once the whole log has been read back and checked. */
  readonly endOffsets?: number[];
  /** Once the bank has been audited. */
  readonly transfers?: TransferCounts;
  readonly violation?: { readonly kind: ViolationKind; readonly message: string };
}
