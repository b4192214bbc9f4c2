import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import { credentials, loadPackageDefinition, makeClientConstructor } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { expect, onTestFinished, test } from 'vitest';
import { AdminServiceDefinition } from '../index.js';
import { checkHealth } from './check-health.js';
import { serveServices } from './server.js';
import { bindReflection, HealthService } from './standard-services.js';

async function serve(...bindings) {
  const server = await serveServices({ host: '127.0.0.1', port: 0 }, bindings);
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

test.each([
  { library: 'grpc-health-check', file: 'proto/health/v1/health.proto', service: 'grpc.health.v1.Health' },
  ...['v1', 'v1alpha'].map((version) => ({
    library: '@grpc/reflection',
    file: `build/proto/grpc/reflection/${version}/reflection.proto`,
    service: `grpc.reflection.${version}.ServerReflection`,
  })),
])('every call of $service is answered, though it loads on demand', async ({ library, file, service }) => {
  const folder = dirname(createRequire(import.meta.url).resolve(`${library}/package.json`));
  const methods = loadSync(join(folder, file))[service];
  const address = await serve(new HealthService(['']).binding, bindReflection());
  const Client = makeClientConstructor(methods, service);
  const client = new Client(address, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  onTestFinished(() => client.close());

  for (const [name, { requestStream, responseStream }] of Object.entries(methods)) {
    const answer = await new Promise((resolve, reject) => {
      if (!responseStream)
        return client[name]({}, (error, reply) => (error ? reject(error) : resolve(reply)));
      const call = requestStream ? client[name]() : client[name]({});
      call.on('data', resolve).on('error', reject);
      if (requestStream) call.write({ listServices: '*' });
    });
    expect(answer, name).not.toEqual({});
  }
});

test('a health check passes only while the server says that it is serving', async () => {
  const health = new HealthService(['']);
  const address = await serve(health.binding);
  health.set(true);
  await checkHealth(address, 10_000);
  health.set(false);
  await expect(checkHealth(address, 10_000)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
});
