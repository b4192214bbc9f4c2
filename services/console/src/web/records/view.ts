import type { InferRequestType } from 'hono/client';
import { queryOf } from '../address.js';
import type { api } from '../api.js';
import { type PositionKind, positionOf } from '../components/position-field.js';

export const STARTS = [
  ['latest', 'Newest'],
  ['earliest', 'Oldest'],
  ['offset', 'An offset'],
  ['time', 'A time'],
] as const;

export const PARTS = [
  ['any', 'Anywhere'],
  ['key', 'Key'],
  ['value', 'Value'],
  ['header', 'Headers'],
] as const;

/** What the browser shows. All of it is in the address. */
export interface View {
  readonly partition: string;
  readonly from: PositionKind;
  /** The offset or the time. */
  readonly at: string;
  readonly filter: string;
  readonly part: (typeof PARTS)[number][0];
  readonly isUncommitted: boolean;
  readonly isLive: boolean;
  /** Where a page other than the first begins. It is in the fragment, which may be of any length. */
  readonly turn: { readonly way: 'next' | 'previous'; readonly bookmark: string } | undefined;
  /** The record that is open, as `PARTITION-OFFSET`. */
  readonly record: string;
}

export function viewOf({ searchParams, hash }: URL): View {
  const field = (name: string) => searchParams.get(name) ?? '';
  const [, way, bookmark = ''] = /^#(next|previous)=(.*)$/.exec(hash) ?? [];
  return {
    partition: field('partition'),
    from: STARTS.find(([kind]) => kind === field('from'))?.[0] ?? 'latest',
    at: field('at'),
    filter: field('filter'),
    part: PARTS.find(([part]) => part === field('in'))?.[0] ?? 'any',
    isUncommitted: searchParams.has('uncommitted'),
    isLive: searchParams.has('live'),
    turn: way === 'next' || way === 'previous' ? { way, bookmark } : undefined,
    record: field('record'),
  };
}

export function hrefOf(view: View): string {
  const { partition, from, at, filter, part, turn, record } = view;
  const query = queryOf({
    partition,
    from: from === 'latest' ? '' : from,
    at,
    filter,
    in: part === 'any' ? '' : part,
    uncommitted: view.isUncommitted ? '1' : '',
    live: view.isLive ? '1' : '',
    record,
  });
  return `${location.pathname}${query}${turn ? `#${turn.way}=${turn.bookmark}` : ''}`;
}

export function recordId({
  partition,
  offset,
}: {
  partition: number | string;
  offset: number | string;
}): string {
  return `${partition}-${offset}`;
}

export function recordHref(at: {
  topic: string;
  partition: number | string;
  offset: number | string;
}): string {
  return `/topics/${encodeURIComponent(at.topic)}/records${queryOf({ record: recordId(at) })}`;
}

export type PageRequest = InferRequestType<typeof api.records.page.$post>['json'];

export function requestOf(topic: string, view: View): PageRequest {
  const { partition, from, at, filter, part, turn } = view;
  const sought = from === 'offset' || from === 'time' ? positionOf(from, at) : undefined;
  return {
    topic,
    partition: partition === '' ? undefined : Number(partition),
    direction: (from === 'latest') !== (turn?.way === 'previous') ? 'backward' : 'forward',
    from: turn ? { bookmark: turn.bookmark } : sought,
    filter: filter ? { text: filter, part } : undefined,
    isolation: view.isUncommitted ? 'uncommitted' : 'committed',
  };
}
