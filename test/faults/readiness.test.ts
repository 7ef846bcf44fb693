import { expect, onTestFinished, test } from 'vitest';
import { count, recipientsOf, refund } from '../support/events.js';
import { startPgBouncer } from '../support/pgbouncer.js';
import { type Env, spawnService } from '../support/processes.js';
import { type Stack, startStack } from '../support/stack.js';
import { readiness } from './fleet.js';

const WRITING_SERVICES = ['outbox-relay', 'notification-writer', 'janitor'];

async function start(services: string[] = []) {
  const stack = await startStack({ services });
  onTestFinished(() => stack.stop());
  return stack;
}

function spawn(stack: Stack, name: string, env: Env) {
  stack.services[name] = spawnService(name, { ...stack.env, ...env });
  return stack.services[name];
}

async function unreadCount(stack: Stack) {
  const headers = { authorization: `Bearer ${await stack.token('account', 7)}` };
  const response = await fetch(`${stack.apiUrl}/api/admin/notifications/unread-count`, { headers });
  return response.ok ? (await response.json()).data.count : response.status;
}

/** A login that has every privilege without being a superuser, by way of a default role. */
async function fullLogin({ database }: Stack) {
  const [login, role] = [await database.createLogin(), await database.createLogin()];
  await database.query(`
    GRANT ALL ON ALL TABLES IN SCHEMA public TO ${role.name};
    GRANT ${role.name} TO ${login.name};
    ALTER ROLE ${login.name} SET role = ${role.name}`);
  return { ...login, role: role.name };
}

test('on a read-only database, no service that writes is ready, and each says why', async () => {
  const stack = await start();
  const login = await fullLogin(stack);
  await stack.database.query(`ALTER ROLE ${login.name} SET default_transaction_read_only = on`);
  const services = WRITING_SERVICES.map((name) => spawn(stack, name, { DATABASE_URL: login.url }));
  for (const service of services) await expect.poll(() => readiness(service)).toMatch(/^503 .*read-only/);
  for (const service of services) expect(service.output()).not.toContain('unavailable');

  await stack.database.query(`ALTER ROLE ${login.name} RESET default_transaction_read_only`);
  for (const service of services) await service.ready();
});

test('a writer without INSERT is not ready and names the grant, and delivers once it has it', async () => {
  const stack = await start(['outbox-relay']);
  const login = await fullLogin(stack);
  await stack.database.query(`REVOKE INSERT ON tb_notification FROM ${login.role}`);
  const writer = spawn(stack, 'notification-writer', { DATABASE_URL: login.url });
  await stack.publish(refund('waits'));
  await expect.poll(() => readiness(writer)).toMatch(/^503 .*missing a grant.*INSERT on tb_notification/);
  await expect.poll(() => writer.output()).toContain('MissingGrantError');
  expect(writer.output()).not.toContain('unavailable');

  await stack.database.query(`GRANT INSERT ON tb_notification TO ${login.role}`);
  await writer.ready();
  await expect.poll(() => recipientsOf(stack, 'waits')).toEqual(['7']);
});

test('a writer that could not look up the rows of an outbox after a restore is not ready', async () => {
  const stack = await start();
  const login = await fullLogin(stack);
  await stack.database.query(`REVOKE ALL ON tb_outbox_event FROM ${login.role}`);
  const writer = spawn(stack, 'notification-writer', { DATABASE_URL: login.url });
  await expect.poll(() => readiness(writer)).toMatch(/^503 .*missing a grant.*tb_outbox_event/);
  await stack.database.query(`GRANT SELECT (id, uid) ON tb_outbox_event TO ${login.role}`);
  await writer.ready();
});

test('under a default role, requests that wait for a lock leave no backends behind', async () => {
  const stack = await start();
  await spawn(stack, 'query-api', { DATABASE_URL: (await fullLogin(stack)).url }).ready();
  await stack.database.hold('LOCK tb_notification');
  expect(await unreadCount(stack)).toBe(503);
  const waiting = `pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  await expect.poll(() => count(stack, waiting), { timeout: 20_000 }).toBe(0);
});

test('a pooler that refuses named statements is named as the cause, and the setting makes all work', async () => {
  const stack = await start();
  const pooler = await startPgBouncer(stack.database.url);
  onTestFinished(() => void pooler.stop());
  const refused = spawn(stack, 'query-api', { DATABASE_URL: pooler.url });
  await expect.poll(() => readiness(refused)).toMatch(/^503 .*DATABASE_PREPARED_STATEMENTS=off/);
  await expect.poll(() => refused.output()).toContain('DATABASE_PREPARED_STATEMENTS');
  await refused.stop();

  const env = { DATABASE_URL: pooler.url, DATABASE_PREPARED_STATEMENTS: 'off' };
  const services = [...WRITING_SERVICES, 'query-api'].map((name) => spawn(stack, name, env));
  for (const service of services) await service.ready();
  await stack.publish(refund('pooled'));
  await stack.drained();
  expect(await Promise.all(Array.from({ length: 50 }, () => unreadCount(stack)))).toEqual(Array(50).fill(1));
  for (const service of services) expect(service.output()).not.toContain('prepared statement');
});

test('a writer delivers behind a pooler that refuses named statements, without the setting', async () => {
  const stack = await start(['outbox-relay']);
  const pooler = await startPgBouncer(stack.database.url);
  onTestFinished(() => void pooler.stop());
  // The second writer gets the server's connection on which the first has prepared its statements.
  for (const eventId of ['first', 'second']) {
    const writer = spawn(stack, 'notification-writer', { DATABASE_URL: pooler.url });
    await stack.publish(refund(eventId));
    await expect.poll(() => recipientsOf(stack, eventId)).toEqual(['7']);
    await writer.stop();
  }
});
