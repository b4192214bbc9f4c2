import { MutationCache, QueryCache, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import { hc } from 'hono/client';
import type { Api } from '../server/api.js';
import type { Failure } from '../server/failures.js';

export const POLL_MS = 2000;
const LOGIN_KEY = 'login';

export const api = hc<Api>('/api');

export class ApiError extends Error {
  constructor(
    /** `NO_CONSOLE` when the console's own server gave no answer. */
    readonly code: Failure['code'] | 'NO_CONSOLE',
    message: string,
  ) {
    super(message);
  }
}

interface Answer {
  readonly ok: boolean;
  json(): Promise<unknown>;
}
/** What a call of `api` gives when it succeeds. */
export type Body<A extends Answer> = Awaited<ReturnType<Exclude<A, { ok: false }>['json']>>;
export type BodyOf<Call extends (...args: never[]) => Promise<Answer>> = Body<Awaited<ReturnType<Call>>>;

/** Fails with an `ApiError`. */
export async function bodyOf<A extends Answer>(call: Promise<A>): Promise<Body<A>> {
  const { ok, body } = await call
    .then(async (answer) => ({ ok: answer.ok, body: await answer.json() }))
    .catch(() => {
      throw new ApiError('NO_CONSOLE', 'Check that it is still running, and your connection to it.');
    });
  if (ok) return body as Body<A>;
  const { code, message } = body as Failure;
  throw new ApiError(code, message);
}

/** Asks again and again while the tab is in view. Components that give the same key share the calls. */
export function useLive<A extends Answer>(key: readonly unknown[], call: () => Promise<A>) {
  return useQuery({ queryKey: key, queryFn: () => bodyOf(call()), refetchInterval: POLL_MS });
}

/** A change, after which everything on the page is asked for again. */
export function useChange<A extends Answer, Input = void>(call: (input: Input) => Promise<A>) {
  return useMutation({
    mutationFn: (input: Input) => bodyOf(call(input)),
    onSuccess: () => void queryClient.invalidateQueries(),
  });
}

/** Who is logged in. Another tab can change that, and the next user must see nothing of the last one's. */
export function useLogin() {
  return useQuery({
    queryKey: [LOGIN_KEY],
    refetchInterval: POLL_MS,
    queryFn: async ({ queryKey }) => {
      const login = await bodyOf(api.login.$get());
      if (login.user !== queryClient.getQueryData<typeof login>(queryKey)?.user)
        queryClient.removeQueries({ predicate: (query) => query.queryKey[0] !== LOGIN_KEY });
      return login;
    },
  });
}

function noticeEndedSession(error: Error): void {
  if (error instanceof ApiError && error.code === 'AUTHENTICATION_FAILED')
    void queryClient.invalidateQueries({ queryKey: [LOGIN_KEY] });
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeEndedSession }),
  mutationCache: new MutationCache({ onError: noticeEndedSession }),
  // A console on this machine works while the browser thinks itself offline.
  defaultOptions: {
    queries: { retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});
