import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import { credentials, loadPackageDefinition } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { expect, onTestFinished, test } from 'vitest';
import { AdminServiceDefinition } from '../index.js';
import { checkHealth } from './check-health.js';
import { serveServices } from './server.js';
import { bindReflection, HealthService } from './standard-services.js';

async function serve(binding) {
  const server = await serveServices({ host: '127.0.0.1', port: 0 }, [binding]);
  onTestFinished(server.close);
  return `127.0.0.1:${server.port}`;
}

test('a reflection client lists the services, and gets every admin call with the files that it needs', async () => {
  const library = dirname(createRequire(import.meta.url).resolve('@grpc/reflection/package.json'));
  const { grpc } = loadPackageDefinition(
    loadSync(join(library, 'build/proto/grpc/reflection/v1/reflection.proto')),
  );
  const client = new grpc.reflection.v1.ServerReflection(
    await serve(bindReflection()),
    credentials.createInsecure(),
    {
      'grpc.enable_http_proxy': 0,
    },
  );
  onTestFinished(() => client.close());
  const call = client.ServerReflectionInfo();
  const ask = async (request) => {
    call.write(request);
    return (await once(call, 'data'))[0];
  };

  const { listServicesResponse } = await ask({ listServices: '*' });
  expect(listServicesResponse.service.map(({ name }) => name).sort()).toEqual([
    'grpc.health.v1.Health',
    'tailrace.v1.AdminService',
    'tailrace.v1.ControlService',
  ]);
  const { fileDescriptorResponse } = await ask({ fileContainingSymbol: AdminServiceDefinition.fullName });
  const [admin, ...imported] = fileDescriptorResponse.fileDescriptorProto.map((bytes) =>
    fromBinary(FileDescriptorProtoSchema, bytes),
  );
  expect(admin.service[0].method.map(({ name }) => name)).toEqual(
    Object.values(AdminServiceDefinition.methods).map(({ name }) => name),
  );
  expect(imported.map(({ name }) => name).sort()).toEqual(admin.dependency.sort());
  await once(call.end().resume(), 'end');
});

test('a health check passes only while the server says that it is serving', async () => {
  const health = new HealthService(['']);
  const address = await serve(health.binding);
  health.set(true);
  await checkHealth(address, 10_000);
  health.set(false);
  await expect(checkHealth(address, 10_000)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
});
