import { invariant } from '@tailrace/errors';
import type { Lab } from '../harness/lab.js';
import type { ProductName } from '../systems.js';
import { USER, writeCertificates } from './certificates.js';
import { deployKafka, type Jvm, startJavaClient } from './kafka/deploy.js';
import type { Deployment } from './product.js';
import { deployTailrace } from './tailrace.js';

/** One broker, which its client reaches by mutual TLS. */
export async function deploySecured(
  lab: Lab,
  product: ProductName,
  profileFolder: string | undefined,
  jvm: Jvm | undefined,
): Promise<Deployment> {
  const { authority, server, client, password } = await writeCertificates(lab);
  const stores = (keystore: string) => ({
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': keystore,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': authority,
  });
  const javaClient = { 'security.protocol': 'SSL', ...stores(client) };
  if (product === 'kafka') {
    invariant(jvm, 'Kafka is tuned before it is measured');
    const settings = {
      ...stores(server),
      'ssl.client.auth': 'required',
      'listener.security.protocol.map': 'PLAINTEXT:SSL,CONTROLLER:PLAINTEXT',
      'inter.broker.listener.name': 'PLAINTEXT',
    };
    return deployKafka(lab, jvm, 1, settings, (ports) => startJavaClient(lab, jvm, ports, javaClient));
  }

  const devFlags = [
    ...[`--tls-cert=${server}`, `--tls-key=${server}`, `--tls-ca=${authority}`],
    ...[`--first-user=${USER}`, `--first-password-file=${password}`],
  ];
  if (product === 'java-on-tailrace')
    return deployTailrace(lab, profileFolder, jvm, { devFlags, clientOptions: javaClient });
  const tls = { caFile: authority, certFile: client, keyFile: client };
  return deployTailrace(lab, profileFolder, undefined, { devFlags, clientOptions: { tls } });
}
