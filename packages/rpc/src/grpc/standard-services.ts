import { createRequire } from 'node:module';
import type { HealthImplementation } from 'grpc-health-check';
import { addOnDemand } from './on-demand.js';
import type { ServiceBinding } from './server.js';

const require = createRequire(import.meta.url);

const HEALTH_PATHS = {
  '/grpc.health.v1.Health/Check': 'unary',
  '/grpc.health.v1.Health/List': 'unary',
  '/grpc.health.v1.Health/Watch': 'serverStream',
} as const;
const REFLECTION_PATHS = {
  '/grpc.reflection.v1.ServerReflection/ServerReflectionInfo': 'bidi',
  '/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo': 'bidi',
} as const;

/** The standard `grpc.health.v1.Health` service, with one status for all its names. It starts as not serving. */
export class HealthService {
  readonly #names: readonly string[];
  #health: HealthImplementation | undefined;
  #serving = false;

  readonly binding: ServiceBinding = async (server) =>
    addOnDemand(server, HEALTH_PATHS, () => {
      const library: typeof import('grpc-health-check') = require('grpc-health-check');
      this.#health ??= new library.HealthImplementation();
      this.#publish();
      return this.#health;
    });

  /** The empty name stands for the whole server. */
  constructor(names: readonly string[]) {
    this.#names = names;
  }

  /** Watchers hear only of changes. */
  set(serving: boolean): void {
    if (this.#serving === serving) return;
    this.#serving = serving;
    this.#publish();
  }

  #publish(): void {
    for (const name of this.#names) this.#health?.setStatus(name, this.#serving ? 'SERVING' : 'NOT_SERVING');
  }
}

/**
 * Server reflection. The library reads only the descriptors of a definition, and gets buf's as they are: those that
 * proto-loader makes lose their comments, and Go clients refuse their map fields.
 */
export function bindReflection(): ServiceBinding {
  return async (server, isPublic) => {
    // It answers a few bytes with many, and queues its answers without bound for a caller that does not read.
    if (isPublic) return;
    const { FILE_DESCRIPTORS_BASE64 } = await import('../generated/descriptors.js');
    addOnDemand(server, REFLECTION_PATHS, () => {
      const { ReflectionService }: typeof import('@grpc/reflection') = require('@grpc/reflection');
      const fileDescriptorProtos = FILE_DESCRIPTORS_BASE64.map((file) => Buffer.from(file, 'base64'));
      const definition = { files: { fileDescriptorProtos } } as unknown as ConstructorParameters<
        typeof ReflectionService
      >[0];
      return new ReflectionService(definition);
    });
  };
}
