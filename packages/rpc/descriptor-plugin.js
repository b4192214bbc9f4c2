// A buf plugin that writes the .proto files' descriptors, comments included, as a module for server reflection.
import { buffer } from 'node:stream/consumers';
import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import {
  CodeGeneratorRequestSchema,
  CodeGeneratorResponse_Feature,
  CodeGeneratorResponseSchema,
  FileDescriptorProtoSchema,
} from '@bufbuild/protobuf/wkt';

const { protoFile } = fromBinary(CodeGeneratorRequestSchema, await buffer(process.stdin));
const descriptors = protoFile.map((file) =>
  Buffer.from(toBinary(FileDescriptorProtoSchema, file)).toString('base64'),
);
const content = `export const FILE_DESCRIPTORS_BASE64: string[] = ${JSON.stringify(descriptors, undefined, 2)};\n`;
const response = create(CodeGeneratorResponseSchema, {
  supportedFeatures: BigInt(CodeGeneratorResponse_Feature.PROTO3_OPTIONAL),
  file: [{ name: 'descriptors.ts', content }],
});
process.stdout.write(toBinary(CodeGeneratorResponseSchema, response));
