import type { PartitionName } from '@tailrace/rpc';

export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function byName(a: { name: string }, b: { name: string }): number {
  return compareText(a.name, b.name);
}

export function byPartitionName(a: PartitionName, b: PartitionName): number {
  return compareText(a.topic, b.topic) || a.partition - b.partition;
}
