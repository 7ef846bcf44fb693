import { chownSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { generate } from 'selfsigned';
import { inboxPrefix } from '../../shared/nats/connection.js';
import { spawnService } from '../support/processes.js';
import { tempFolder } from '../support/run.js';
import { startNats, startPostgres } from '../support/servers.js';
import { startStack } from '../support/stack.js';
import { newSecrets, read } from './workloads.js';

const PASSWORDS = { 'outbox-relay': 'RELAY', 'notification-writer': 'WRITER', 'query-api': 'QUERY_API' };

/** A self-signed certificate for loopback, which is its own CA. */
export async function newCertificate(commonName = 'localhost') {
  const altNames = [
    { type: 7, ip: '127.0.0.1' },
    { type: 2, value: 'localhost' },
  ];
  const extensions = [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames },
  ];
  const { cert, private: key } = await generate([{ name: 'commonName', value: commonName }], {
    algorithm: 'sha256',
    extensions,
  });
  const folder = tempFolder('tls');
  const [certFile, keyFile] = [join(folder, 'tls.crt'), join(folder, 'tls.key')];
  writeFileSync(certFile, cert);
  writeFileSync(keyFile, key);
  return { cert, key, certFile, keyFile };
}

/** A PostgreSQL that takes only TLS connections. Its URL verifies the certificate. */
export async function startTlsPostgres({ cert, key, certFile }) {
  const server = await startPostgres();
  await server.stop();
  const { uid, gid } = statSync(server.dataDir);
  const files = {
    'server.crt': cert,
    'server.key': key,
    'postgresql.auto.conf': 'ssl = on\n',
    'pg_hba.conf': 'hostssl all all 127.0.0.1/32 scram-sha-256\n',
  };
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(server.dataDir, name), text, { mode: 0o600 });
    chownSync(join(server.dataDir, name), uid, gid);
  }
  await server.start();
  return { server, url: (ca = certFile) => `${server.url}?sslmode=verify-full&sslrootcert=${ca}` };
}

/** A stack on a NATS with TLS and the shipped permissions, each service logged in as its own user. */
export async function startGuardedStack(services = Object.keys(PASSWORDS)) {
  const secrets = newSecrets();
  const certificate = await newCertificate();
  const permissions = read('deploy/nats/permissions.conf').replace(/\$(NATS_\w+)/g, (_, name) => secrets[name]);
  const tls = `tls { cert_file: "${certificate.certFile}", key_file: "${certificate.keyFile}" }`;
  const nats = await startNats({ config: `${tls}\n${permissions}` });
  const passwordOf = (user: string): string => secrets[`NATS_${PASSWORDS[user] ?? user.toUpperCase()}_PASSWORD`];
  const settingsOf = (user: string) => ({ NATS_USER: user, NATS_PASSWORD: passwordOf(user) });
  const stack = await startStack({
    nats,
    services: [],
    env: { NATS_TLS_CA: certificate.certFile, ...settingsOf('operator') },
  });
  const connections = [];
  async function start(...names: string[]): Promise<void> {
    for (const name of names) stack.services[name] = spawnService(name, { ...stack.env, ...settingsOf(name) });
    await Promise.all(names.map((name) => stack.services[name].ready()));
  }
  await start(...services);
  return {
    stack,
    certificate,
    start,
    async connectAs(user: string) {
      const login = { user, pass: passwordOf(user), tls: { ca: certificate.cert } };
      // The other users' clients need no option.
      const replies = user in PASSWORDS ? { inboxPrefix: inboxPrefix(user) } : {};
      const connection = await connect({ servers: nats.url, ...login, ...replies });
      connections.push(connection);
      return connection;
    },
    async stop(): Promise<void> {
      await Promise.all(connections.map((connection) => connection.close()));
      await stack.stop();
      await nats.kill();
    },
  };
}

/** What `startGuardedStack` gives. */
export type GuardedStack = Awaited<ReturnType<typeof startGuardedStack>>;
