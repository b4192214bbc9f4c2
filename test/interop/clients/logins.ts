// One way to connect and sign in, as each client's own settings. docs/kafka.md gives the same.
import { readFileSync } from 'node:fs';

export interface Login {
  readonly address: string;
  /** Without it, the connection is plain text. */
  readonly caFile?: string;
  readonly certificate?: { certFile: string; keyFile: string; pairFile: string };
  readonly sasl?: { mechanism: string; username: string; password: string };
}

const protocolOf = ({ caFile, sasl }: Login) => `${sasl ? 'SASL_' : ''}${caFile ? 'SSL' : 'PLAINTEXT'}`;

const pemsOf = ({ caFile, certificate }: Login) =>
  caFile && {
    ca: readFileSync(caFile, 'utf8'),
    cert: certificate && readFileSync(certificate.certFile, 'utf8'),
    key: certificate && readFileSync(certificate.keyFile, 'utf8'),
  };

export function javaSettings(login: Login): Record<string, string> {
  const { address, caFile, certificate, sasl } = login;
  const module = sasl?.mechanism === 'PLAIN' ? 'plain.PlainLoginModule' : 'scram.ScramLoginModule';
  return {
    'bootstrap.servers': address,
    'security.protocol': protocolOf(login),
    ...(caFile && { 'ssl.truststore.type': 'PEM', 'ssl.truststore.location': caFile }),
    ...(certificate && { 'ssl.keystore.type': 'PEM', 'ssl.keystore.location': certificate.pairFile }),
    ...(sasl && {
      'sasl.mechanism': sasl.mechanism,
      'sasl.jaas.config': `org.apache.kafka.common.security.${module} required username="${sasl.username}" password="${sasl.password}";`,
    }),
  };
}

export const librdkafkaSettings = (login: Login) => ({
  'bootstrap.servers': login.address,
  'security.protocol': protocolOf(login),
  'ssl.ca.location': login.caFile,
  'ssl.certificate.location': login.certificate?.certFile,
  'ssl.key.location': login.certificate?.keyFile,
  'sasl.mechanism': login.sasl?.mechanism,
  'sasl.username': login.sasl?.username,
  'sasl.password': login.sasl?.password,
});

export const kafkajsSettings = (login: Login) => ({
  brokers: [login.address],
  ssl: pemsOf(login),
  sasl: login.sasl,
});

export const platformaticSettings = (login: Login) => ({
  bootstrapBrokers: [login.address],
  tls: pemsOf(login),
  sasl: login.sasl,
});

/** Its options are functions, which its driver makes of these. */
export const franzSettings = (login: Login) => ({ brokers: login.address, ...pemsOf(login), ...login.sasl });
