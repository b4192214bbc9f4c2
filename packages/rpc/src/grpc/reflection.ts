import { ReflectionService } from '@grpc/reflection';
import { service as health } from 'grpc-health-check';
import { FILE_DESCRIPTORS_BASE64 } from '../generated/descriptors.js';
import type { ServiceBinding } from './server.js';

type PackageDefinition = ConstructorParameters<typeof ReflectionService>[0];

/** Server reflection for our services and the health service. */
export function bindReflection(): ServiceBinding {
  // Only the descriptors of a definition are read. buf's are passed as they are, which keeps their comments.
  const files = {
    tailrace: { fileDescriptorProtos: FILE_DESCRIPTORS_BASE64.map((file) => Buffer.from(file, 'base64')) },
    health: health.Check?.requestType,
  } as unknown as PackageDefinition;
  return (server) => new ReflectionService(files).addToServer(server);
}
