import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { refund } from '../support/events.js';
import { type Env, runCli, spawnService } from '../support/processes.js';
import { type LocalServer, startNats } from '../support/servers.js';
import { startStack } from '../support/stack.js';
import { newCertificate, startTlsPostgres } from './secure-servers.js';

const [trusted, stranger] = await Promise.all([newCertificate(), newCertificate()]);
const tls = `cert_file: "${trusted.certFile}", key_file: "${trusted.keyFile}", ca_file: "${trusted.certFile}"`;
let postgres: Awaited<ReturnType<typeof startTlsPostgres>>;
let nats: LocalServer, mutual: LocalServer, plain: LocalServer;
let env: Env;
beforeAll(async () => {
  postgres = await startTlsPostgres(trusted);
  nats = await startNats({ password: 'right', config: `tls { ${tls} }` });
  mutual = await startNats({ config: `tls { ${tls}, verify: true }` });
  plain = await startNats();
  env = {
    DATABASE_URL: postgres.url(),
    NATS_URL: `tls://127.0.0.1:${nats.port}`,
    NATS_USER: 'belfry',
    NATS_PASSWORD: 'right',
    NATS_TLS_CA: trusted.certFile,
    ADMIN_JWT_SECRET: 'x'.repeat(32),
  };
  expect(await runCli(['migrate'], { env })).toMatchObject({ code: 0 });
});
afterAll(() => Promise.all([postgres.server, nats, mutual, plain].map((server) => server.kill())));

test.each([
  ['a password', () => ({})],
  [
    'a client certificate',
    () => ({ NATS_URL: mutual.url, NATS_TLS_CERT: trusted.certFile, NATS_TLS_KEY: trusted.keyFile }),
  ],
])('events are delivered over TLS to both servers, with %s for NATS', async (how, login) => {
  const stack = await startStack({ nats, env: { ...env, ...login() } });
  const client = new pg.Pool({ connectionString: postgres.url() });
  try {
    const { event_id, type, data } = refund(how);
    await client.query('SELECT belfry_publish($1, $2, $3::json)', [event_id, type, data]);
    const headers = { authorization: `Bearer ${await stack.token('account', 7)}` };
    const count = async () =>
      (await (await fetch(`${stack.apiUrl}/api/admin/notifications`, { headers })).json()).data.items.length;
    await expect.poll(count).toBe(1);
    await client.query('DELETE FROM tb_notification');
  } finally {
    await Promise.all([client.end(), stack.stop()]);
  }
});

const MISTAKES = [
  ['a wrong NATS password', 'NATS_PASSWORD', () => ({ NATS_PASSWORD: 'mistaken' })],
  ['a NATS certificate from another CA', 'NATS_TLS_CA', () => ({ NATS_TLS_CA: stranger.certFile })],
  ['a NATS certificate from an unknown CA', 'NATS_TLS_CA', () => ({ NATS_TLS_CA: undefined })],
  ['a NATS without TLS', 'NATS_URL', () => ({ NATS_URL: plain.url })],
  ['an untrusted PostgreSQL certificate', 'DATABASE_URL', () => ({ DATABASE_URL: postgres.url(stranger.certFile) })],
  ['a missing PostgreSQL CA file', 'DATABASE_URL', () => ({ DATABASE_URL: postgres.url(`${stranger.certFile}.gone`) })],
  ['no TLS to a PostgreSQL that requires it', 'DATABASE_URL', () => ({ DATABASE_URL: postgres.server.url })],
];

test.each(MISTAKES)('%s stops each service with one line that names %s', async (_, setting, mistake) => {
  const names = [
    'outbox-relay',
    'notification-writer',
    'query-api',
    ...(setting === 'DATABASE_URL' ? ['janitor'] : []),
  ];
  for (const name of names) {
    const service = spawnService(name, { ...env, ...mistake() });
    onTestFinished(() => void service.signal('SIGKILL'));
    // query-api says that it is listening before it has reached either server.
    const complaint = () => service.output().replace(/^\{"level":"info".*\n/gm, '');
    await expect.poll(complaint, { message: name }).not.toBe('');
    expect(complaint(), name).toMatch(new RegExp(`^belfry: .*${setting}.*\n$`));
    expect((await service.exited).code).toBe(1);
    expect(service.output()).not.toContain('mistaken');
  }
});
