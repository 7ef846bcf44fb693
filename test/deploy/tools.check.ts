import { execFileSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { natsCli } from '../ops/nats-commands.js';
import { scrape } from '../ops/scrape.js';
import { count, publishMany, recipientsOf, refund, report } from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';
import { freePort } from '../support/servers.js';
import { startStack } from '../support/stack.js';
import { buildImage } from './image.js';
import { schemaErrors } from './kubernetes-schema.js';
import { rehearse } from './rehearsal.js';
import { newCertificate, startGuardedStack } from './secure-servers.js';
import {
  collect,
  composeWorkloads,
  documents,
  kubernetesWorkloads,
  newSecrets,
  readCompose,
  supplied,
} from './workloads.js';

const secrets = newSecrets();
const run = (program: string, args: string[], env = {}) =>
  execFileSync(program, args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe', env: { PATH: process.env.PATH, ...env } });
const render = (overlay: string) => documents(run('kubectl', ['kustomize', `deploy/kubernetes/overlays/${overlay}`]));

test.each(['trial', 'production', 'example'])('the %s overlay renders, and fits the schemas', (overlay) => {
  expect(schemaErrors(render(overlay))).toBe('');
});

test('kubectl and docker-compose read the files as `npm test` does', () => {
  const secret = supplied('Secret', 'belfry', secrets);
  const trial = kubernetesWorkloads([...collect('deploy/kubernetes/overlays/trial'), secret]);
  expect(new Set(kubernetesWorkloads([...render('trial'), secret]))).toEqual(new Set(trial));
  const config = ['--env-file', '/dev/null', 'config', '--format', 'json'];
  const { services } = JSON.parse(run('docker-compose', config, secrets));
  for (const { host, args, env } of composeWorkloads(readCompose(secrets), secrets)) {
    expect(services[host].command.slice(-args.length)).toEqual(args);
    expect(Object.fromEntries(Object.entries(services[host].environment).filter(([, value]) => value))).toEqual(env);
  }
  expect(() => run('docker-compose', config)).toThrow(/required variable/);
});

test('promtool accepts the alert rules, and they fire when they should', () => {
  expect(run('promtool', ['check', 'rules', 'deploy/prometheus/alerts.yml'])).toContain('SUCCESS');
  expect(run('promtool', ['test', 'rules', 'test/ops/alerts.test.yml'])).toContain('SUCCESS');
});

test('production, as processes, delivers through a renewed certificate, new passwords and the loss of a NATS server', async () => {
  const [first, renewed] = await Promise.all([newCertificate('first'), newCertificate('renewed')]);
  // Each certificate is its own CA.
  const ca = `${first.cert}\n${renewed.cert}`;
  const inOrders = (url: string) => url.replace(/belfry$/, 'orders');
  const ORDERS_DATABASE_URL = inOrders(secrets.DATABASE_URL);
  const ORDERS_RELAY_DATABASE_URL = inOrders(secrets.RELAY_DATABASE_URL);
  const production = (values: object, { cert, key }) =>
    kubernetesWorkloads([
      ...render('example'),
      supplied('Secret', 'belfry', { ...values, ORDERS_DATABASE_URL, ORDERS_RELAY_DATABASE_URL }),
      supplied('Secret', 'nats-tls', { 'tls.crt': cert, 'tls.key': key, 'ca.crt': ca }),
      supplied('ConfigMap', 'belfry-ca', { 'nats.crt': ca }),
    ]);
  const databases = ['belfry', 'orders'];
  const running = await rehearse(await buildImage(), production(secrets, first), secrets.POSTGRES_PASSWORD, databases);
  let shipped = 0;
  async function expectDelivery(): Promise<void> {
    const data = { order_no: `order-${++shipped}`, owner_id: 7 };
    await running.query('orders', `SELECT belfry_publish($1, 'order.shipped', $2::json)`, [data.order_no, data]);
    await expect.poll(() => running.titles('7')).toEqual(Array(shipped).fill('订单已发货'));
  }
  await expectDelivery();

  const hosts = ['nats-0.nats', 'nats-1.nats', 'nats-2.nats'];
  const logIn = (host: string, pass: string) =>
    connect({ servers: `127.0.0.1:${running.portOf(host, 4222)}`, user: 'operator', pass, tls: { ca: renewed.cert } });
  const tryLogIn = (host: string, pass: string) => logIn(host, pass).then((client) => client.close(), String);
  for (const host of hosts) {
    expect(await tryLogIn(host, secrets.NATS_OPERATOR_PASSWORD)).toMatch(/certificate/);
    const folder = join(running.natsRootOf(host), 'etc/nats-tls');
    writeFileSync(join(folder, 'tls.crt'), renewed.cert);
    writeFileSync(join(folder, 'tls.key'), renewed.key);
    await expect.poll(() => tryLogIn(host, secrets.NATS_OPERATOR_PASSWORD), { interval: 500 }).toBeUndefined();
  }
  await expectDelivery();

  const passwords = Object.fromEntries(Object.entries(newSecrets()).filter(([name]) => name.startsWith('NATS_')));
  await running.replace(production({ ...secrets, ...passwords }, renewed));
  expect(await tryLogIn(hosts[0], secrets.NATS_OPERATOR_PASSWORD)).toMatch(/Authorization Violation/);
  await expectDelivery();

  const operator = await logIn(hosts[0], passwords.NATS_OPERATOR_PASSWORD);
  const { config, cluster } = await (await jetstreamManager(operator)).streams.info('BELFRY_EVENTS');
  await operator.close();
  expect(config.num_replicas).toBe(3);
  const monitor = await fetch(`http://127.0.0.1:${running.portOf(hosts[0], 8222)}/varz`);
  expect((await monitor.json()).jetstream.config.sync_always).toBe(true);
  await running.children.get(`${cluster.leader}.nats`).end('SIGKILL');
  await expectDelivery();
}, 600_000);

test('a consumer paused through the API holds events back and is reported, and a resumed one delivers them', async () => {
  const { stack, connectAs, stop } = await startGuardedStack();
  onTestFinished(stop);
  const nats = await natsCli(await connectAs('operator'));
  await nats('consumer pause');
  await stack.publish(refund('held'));
  await expect.poll(async () => (await report(stack, 'status')).consumer).toMatchObject({ paused: true, lag: 1 });
  expect(await recipientsOf(stack, 'held')).toEqual([]);
  await expect.poll(() => scrape(stack.services['notification-writer'])).toContain('belfry_consumer_paused 1');
  expect(await stack.cli(['status', '--check'])).toMatchObject({ code: 1, stdout: expect.stringMatching(/paused/i) });
  await nats('consumer resume');
  await stack.drained();
  expect(await recipientsOf(stack, 'held')).toEqual(['7']);
});

test('migrations, delivery, the API and the janitor work through PgBouncer in transaction mode', async () => {
  const stack = await startStack({ services: [] });
  const url = new URL(stack.database.url);
  const [folder, port] = [tempFolder('pgbouncer'), await freePort()];
  writeFileSync(join(folder, 'users'), `"${url.username}" "${url.password}"\n`);
  const settings = [
    `[databases]\n* = host=127.0.0.1 port=${url.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}`,
    `unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = ${folder}/users`,
    'pool_mode = transaction\ndefault_pool_size = 4\nmax_prepared_statements = 200\n',
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), settings.join('\n'));
  chmodSync(folder, 0o755);
  const user = process.getuid() === 0 ? ['--user=nobody'] : [];
  const pgbouncer = new Child('pgbouncer', [...user, join(folder, 'pgbouncer.ini')]);
  onTestFinished(() => pgbouncer.end('SIGKILL').then(stack.stop));
  await pgbouncer.waitFor(/process up/);
  url.port = String(port);
  stack.env.DATABASE_URL = url.href;
  for (const args of [['migrate', 'down', '--yes'], ['migrate']])
    expect(await stack.cli(args)).toMatchObject({ code: 0 });
  for (const name of ['outbox-relay', 'notification-writer', 'query-api'])
    stack.services[name] = spawnService(name, stack.env);
  await Promise.all(Object.values(stack.services).map((service) => service.ready()));

  await publishMany(stack, 'e', 5000);
  await stack.drained();
  expect(await count(stack, 'tb_notification')).toBe(5000);
  const visit = async (account: number) => {
    const headers = { authorization: `Bearer ${await stack.token('account', account)}` };
    const call = async (path: string, method = 'GET') =>
      (await (await fetch(`${stack.apiUrl}/api/admin/notifications${path}`, { method, headers })).json()).data;
    expect((await call('')).items).toHaveLength(5);
    await call('/read-all', 'PUT');
    expect(await call('/unread-count')).toMatchObject({ count: 0 });
  };
  await Promise.all(Array.from({ length: 50 }, (_, i) => visit(i + 1)));
  expect(await stack.cli(['janitor', '--once'])).toMatchObject({ code: 0 });
  for (const service of Object.values(stack.services)) expect(service.output()).not.toMatch(/prepared statement/);
});
