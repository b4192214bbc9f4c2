import type { MethodDefinition, Server, UntypedHandleCall } from '@grpc/grpc-js';

/** A service from a library, which adds itself to a server. */
export interface LibraryService {
  addToServer(server: Pick<Server, 'addService'>): void;
}

interface Method extends MethodDefinition<unknown, unknown> {
  readonly handle: UntypedHandleCall;
}

/**
 * Serves `paths`, each given with its kind of call, but loads their service only at the first call to one. Parsing a
 * library's proto files would otherwise hold up the first call to any other service.
 */
export function addOnDemand(
  server: Server,
  paths: Readonly<Record<string, 'unary' | 'serverStream' | 'bidi'>>,
  load: () => LibraryService,
): void {
  let methods: Map<string, Method> | undefined;
  for (const [path, kind] of Object.entries(paths)) {
    const method = () => {
      methods ??= methodsOf(load());
      return methods.get(path) as Method;
    };
    server.register(
      path,
      (...call: unknown[]) => Reflect.apply(method().handle, undefined, call),
      (response) => method().responseSerialize(response),
      (request) => method().requestDeserialize(request),
      kind,
    );
  }
}

function methodsOf(service: LibraryService): Map<string, Method> {
  const methods = new Map<string, Method>();
  service.addToServer({
    addService(definition, handlers) {
      for (const [name, method] of Object.entries(definition)) {
        const handle = (handlers[name] ?? handlers[method.originalName ?? name]) as UntypedHandleCall;
        methods.set(method.path, { ...method, handle });
      }
    },
  });
  return methods;
}
