import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { RecordPage } from '../../server/records/page.js';
import { api, bodyOf, queryClient } from '../api.js';
import type { PageRequest } from './view.js';

const TAIL_POLL_MS = 500;
export const TAIL_RECORDS = 500;

/** Records are asked for when the user does, and are not kept once they are off the page. */
export const ON_DEMAND = { staleTime: Infinity, gcTime: 0 };

export function readPage(json: PageRequest, signal: AbortSignal): Promise<RecordPage> {
  return bodyOf(api.records.page.$post({ json }, { init: { signal } }));
}

/** A page that was reached by going back is read the other way, and turned round here. */
export function usePage(request: PageRequest, isTurnedRound: boolean) {
  return useQuery({
    ...ON_DEMAND,
    queryKey: ['records', request, isTurnedRound],
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }): Promise<RecordPage> => {
      const page = await readPage(request, signal);
      if (!isTurnedRound) return page;
      const { records, start, end, offsets } = page;
      const turned = { ...offsets, before: offsets.beyond, beyond: offsets.before };
      return { ...page, records: records.toReversed(), start: end, end: start, offsets: turned };
    },
  });
}

interface Tail extends RecordPage {
  /** Offsets that were written too fast to be read. */
  readonly skippedCount: number;
}

/** Asks for the newest page of what has been written since it last asked, so a fast topic costs no more than a slow one. */
export function useTail(request: PageRequest, isPaused: boolean) {
  const key = JSON.stringify(request);
  useEffect(() => {
    if (isPaused)
      void queryClient.cancelQueries({ queryKey: ['tail', key], predicate: ({ state }) => !!state.data });
  }, [isPaused, key]);
  return useQuery<Tail>({
    gcTime: 0,
    queryKey: ['tail', key],
    enabled: ({ state }) => !isPaused || !state.data,
    refetchInterval: TAIL_POLL_MS,
    structuralSharing: false,
    queryFn: async ({ queryKey, signal }): Promise<Tail> => {
      const last = queryClient.getQueryData<Tail>(queryKey);
      const page = await readPage(
        { ...request, direction: 'backward', from: undefined, floor: last?.start },
        signal,
      );
      return {
        ...page,
        records: [...page.records, ...(last?.records ?? [])].slice(0, TAIL_RECORDS),
        skippedCount: last ? last.skippedCount + page.offsets.beyond : 0,
      };
    },
  });
}
