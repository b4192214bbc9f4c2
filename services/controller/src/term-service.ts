import type { CallOptions, MessageOf, MetadataUpdate, Service, ServiceDefinition } from '@tailrace/rpc';
import type { ActiveController } from './active-controller.js';
import type { Asker } from './guard/asker.js';
import type { Rule, Rules } from './guard/guard.js';

type Handler<Request, Result> = (
  active: ActiveController,
  request: Request,
  signal: AbortSignal,
  asker: Asker,
) => Result;

export type Handlers<D extends ServiceDefinition> = {
  readonly [Name in keyof D['methods']]: Handler<
    MessageOf<D['methods'][Name]['requestType']>,
    D['methods'][Name]['responseStream'] extends true
      ? AsyncIterable<MetadataUpdate>
      : Promise<MessageOf<D['methods'][Name]['responseType']>>
  >;
};

/** Turns handlers into calls that reach the current term through its guard, and end with it. */
export function termService<D extends ServiceDefinition>(
  definition: D,
  handlers: Handlers<D>,
  rules: Rules<D>,
  activeNow: () => ActiveController,
): Service<D> {
  const methods = Object.entries(definition.methods).map(([name, { responseStream }]) => {
    const rule = rules[name] as Rule<unknown, unknown>;
    const handle = handlers[name] as Handler<unknown, never>;

    async function unary(request: unknown, options: CallOptions = {}) {
      const active = activeNow();
      const { signal, end } = active.calls.begin(options.signal);
      const call = { name, rule, request, options, signal };
      return active.guard.answer(call, (asker) => handle(active, request, signal, asker)).finally(end);
    }

    async function* streaming(request: unknown, options: CallOptions = {}) {
      const active = activeNow();
      const { signal, end } = active.calls.begin(options.signal);
      const call = { name, rule, request, options, signal };
      try {
        for await (const update of active.guard.stream(call, (asker) =>
          handle(active, request, signal, asker),
        ))
          yield { update };
      } finally {
        end();
      }
    }

    return [name, responseStream ? streaming : unary];
  });
  return Object.fromEntries(methods);
}
