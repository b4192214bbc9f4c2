import { ReflectionService } from '@grpc/reflection';
import { HealthImplementation } from 'grpc-health-check';
import { FILE_DESCRIPTORS_BASE64 } from '../generated/descriptors.js';
import type { ServiceBinding } from './server.js';

/** The standard `grpc.health.v1.Health` service, with one status for all its names. It starts as not serving. */
export class HealthService {
  readonly #health = new HealthImplementation();
  readonly #names: readonly string[];
  #serving: boolean | undefined;

  readonly binding: ServiceBinding = (server) => this.#health.addToServer(server);

  /** The empty name stands for the whole server. */
  constructor(names: readonly string[]) {
    this.#names = names;
    this.set(false);
  }

  /** Watchers hear only of changes. */
  set(serving: boolean): void {
    if (this.#serving === serving) return;
    this.#serving = serving;
    for (const name of this.#names) this.#health.setStatus(name, serving ? 'SERVING' : 'NOT_SERVING');
  }
}

/**
 * Server reflection. The library reads only the descriptors of a definition, and gets buf's as they are: those that
 * proto-loader makes lose their comments, and Go clients refuse their map fields.
 */
export function bindReflection(): ServiceBinding {
  const fileDescriptorProtos = FILE_DESCRIPTORS_BASE64.map((file) => Buffer.from(file, 'base64'));
  const definition = { files: { fileDescriptorProtos } } as unknown as ConstructorParameters<
    typeof ReflectionService
  >[0];
  return (server) => new ReflectionService(definition).addToServer(server);
}
