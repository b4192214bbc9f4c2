// Apart from the rest, so that a program without TLS does not load it.
export * from './tls-credentials.js';
export * from './tls-handshake.js';
export * from './tls-network.js';
