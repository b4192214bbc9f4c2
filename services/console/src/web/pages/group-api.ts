import type { api, BodyOf } from '../api.js';
import { formatDuration, UNKNOWN } from '../format.js';

export type DescribedGroup = BodyOf<typeof api.groups.one.$get>;

export const TIME_LAG_COLUMN = {
  header: 'Time behind',
  widthPx: 124,
  isNumeric: true,
  cell: ({ lagMs }: { lagMs: number | null }) => formatTimeLag(lagMs),
  sortBy: ({ lagMs }: { lagMs: number | null }) => lagMs ?? -1,
};

export function formatTimeLag(lagMs: number | null): string {
  return lagMs === null ? UNKNOWN : formatDuration(lagMs);
}

export function liveCountOf(members: DescribedGroup['members']): number {
  return members.filter(({ away }) => !away).length;
}
