import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { service as janitor } from '../../services/janitor/service.js';
import { service as writer } from '../../services/notification-writer/service.js';
import { service as relay } from '../../services/outbox-relay/service.js';
import { service as queryApi } from '../../services/query-api/service.js';
import { UsageError } from '../../shared/contract/errors.js';
import { startService } from '../../shared/runtime/service.js';
import { Settings } from '../../shared/runtime/settings.js';
import { apiData, refund } from '../support/events.js';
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
    await expect.poll(async () => (await apiData(stack, 7)).items).toHaveLength(1);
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

const SERVICES = [relay, writer, queryApi, janitor];

test.each(MISTAKES)('%s keeps each service from starting, with one line that names %s', async (_, setting, mistake) => {
  const listening = { HOST: '127.0.0.1', PORT: '0', OPS_PORT: '0', LOG_LEVEL: 'silent' };
  for (const service of SERVICES.filter((each) => each !== janitor || setting === 'DATABASE_URL')) {
    const running = startService(service, new Settings({ ...env, ...listening, ...mistake() }));
    const error = await running.started.catch((thrown) => thrown).finally(() => running.stop());
    expect(error, service.name).toBeInstanceOf(UsageError);
    expect(error.message, service.name).toMatch(new RegExp(`^.*${setting}.*$`));
    expect(error.message).not.toContain('mistaken');
  }
});

test.each(SERVICES)('as a process, $name prints only that line and exits', async (service) => {
  const wrongLogin = Object.assign(new URL(postgres.url()), { password: 'mistaken' }).href;
  const [setting, value] = service === janitor ? ['DATABASE_URL', wrongLogin] : ['NATS_PASSWORD', 'mistaken'];
  const child = spawnService(service.name, { ...env, [setting]: value });
  onTestFinished(() => void child.signal('SIGKILL'));
  expect((await child.exited).code).toBe(1);
  // query-api says that it is listening before it has reached either server.
  const complaint = () => child.output().replace(/^\{"level":"info".*\n/gm, '');
  await expect.poll(complaint).toMatch(new RegExp(`^belfry: .*${setting}.*\n$`));
  expect(child.output()).not.toContain('mistaken');
});
