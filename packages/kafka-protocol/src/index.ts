/**
 * Kafka's wire messages. `apis.ts` lists the APIs, and each has a file that declares its fields, under Kafka's names.
 *
 * A broker, given the bytes that follow a message's size:
 *
 *     const header = decodeRequestHeader(message);
 *     if (header.api?.name === 'Heartbeat') {
 *       const request: RequestOf<'Heartbeat'> = decodeRequest('Heartbeat', header.apiVersion, header.body);
 *       const response: ResponseInput<'Heartbeat'> = { errorCode: KafkaError.UNKNOWN_MEMBER_ID };
 *       socket.send(encodeResponse('Heartbeat', header, response));
 *     }
 *
 * A client uses `encodeRequest` and `decodeResponse`. Decoders throw only `PROTOCOL_VIOLATION`.
 * `codec/schema.ts` says how each type of field looks in JavaScript.
 */
export * from './apis.js';
export * from './classic-groups/consumer-protocol.js';
export { MAX_MESSAGE_ELEMENTS, MAX_STRING_BYTES } from './codec/limits.js';
export { ZERO_UUID } from './codec/schema.js';
export * from './error-codes.js';
export * from './messages.js';
