import { expect, onTestFinished, test } from 'vitest';
import { alert, count, locksOn, lowBalance, recipientsOf, refund, snapshot } from '../support/events.js';
import { startStack } from '../support/stack.js';
import { editConsumer } from './broker.js';
import { Replicas } from './fleet.js';

/** A relay and a writer that gives an event one attempt unless told otherwise, so that any blame is a dead letter. */
async function start({ prepare = '', maxDeliver = 1 }) {
  const stack = await startStack({ services: ['outbox-relay'] });
  await editConsumer(stack.nats, { max_deliver: maxDeliver });
  await stack.database.query(prepare.replace('$DATABASE', new URL(stack.database.url).pathname.slice(1)));
  const fleet = new Replicas('notification-writer', { ...stack.env, RETRY_DELAYS: '3600', LEASE_SECONDS: '1' }, 1);
  onTestFinished(async () => {
    await fleet.stop();
    await stack.stop();
  });
  await fleet.ready();
  return { stack, fleet, deadLetters: () => count(stack, "tb_event_outcome WHERE outcome = 'dead_letter'") };
}

async function lock(stack, table: string) {
  const session = await stack.database.pool.connect();
  await session.query(`BEGIN; LOCK ${table}`);
  const waiters = async () => (await session.query(`SELECT pid FROM ${locksOn(table)} AND NOT granted`)).rows;
  return { waiters, release: () => session.query('COMMIT').finally(() => session.release()) };
}

test.each(['tb_notification', 'tb_directory_shop'])(
  'a retry is delivered after writer upon writer has ended while waiting for a lock on %s',
  async (table) => {
    const { stack, fleet, deadLetters } = await start({ maxDeliver: 5 });
    await stack.publish(lowBalance('patient', 'late'), snapshot('shop', 'late', { primary_account_id: 'owner' }));
    await stack.drained();
    const { waiters, release } = await lock(stack, table);
    // Stands for the time that passes until the retry is due.
    const makeDue = () => stack.database.query("UPDATE tb_event_outcome SET due_at = now() WHERE outcome = 'retrying'");
    for (let ended = 0; ended < 5; ended++) {
      await makeDue();
      await expect.poll(async () => (await waiters()).length + (await deadLetters())).toBeGreaterThan(0);
      await fleet.end(0, 'SIGKILL');
      for (const { pid } of await waiters()) await stack.database.query('SELECT pg_terminate_backend($1, 5000)', [pid]);
      fleet.start(0);
    }
    await release();
    await makeDue();
    await expect.poll(() => count(stack, "tb_event_outcome WHERE outcome = 'retrying'")).toBe(0);
    expect(await recipientsOf(stack, 'patient')).toEqual(['owner']);
  },
);

test("an event to a large role waits out a lock that outlasts the database's statement_timeout", async () => {
  const { stack, fleet, deadLetters } = await start({
    prepare: `
      INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles)
      SELECT 'account', n, 1, true, false, '{all}' FROM generate_series(1, 3000) AS n;
      ALTER DATABASE $DATABASE SET statement_timeout = '2s'`,
  });
  const { release } = await lock(stack, 'tb_notification');
  await stack.publish(alert('to-all', { roles: ['all'] }));
  await expect.poll(() => fleet.processes[0]?.output()).toMatch(/timeout/);
  await release();
  await stack.drained();
  expect([await count(stack, 'tb_notification'), await deadLetters()]).toEqual([3000, 0]);
});

test('a write that is slower than its first deadline gets more time, and is delivered', async () => {
  const { stack, deadLetters } = await start({
    prepare: `
      CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(5.5); RETURN NEW; END';
      CREATE TRIGGER slowly BEFORE INSERT ON tb_notification FOR EACH ROW EXECUTE FUNCTION slowly()`,
  });
  await stack.publish(refund('slow'));
  await stack.drained();
  expect([await recipientsOf(stack, 'slow'), await deadLetters()]).toEqual([['7'], 0]);
});

test.each([
  [
    'tb_notification',
    '(id, event_id, recipient_kind, recipient_id, category, type, severity, title, body)',
    "n, n, 'account', n, 'sync', 't', 'info', '', ''",
  ],
  ['tb_audit_event', '(id, action, actor) OVERRIDING SYSTEM VALUE', "n, 'moved', 'operator'"],
])('events wait while the id sequence of %s is behind, and the log says so', async (table, columns, values) => {
  const { stack, fleet, deadLetters } = await start({
    prepare: `INSERT INTO ${table} ${columns} SELECT ${values} FROM generate_series(1, 5000) AS n`,
  });
  await stack.publish(alert('moved', { account_ids: [7] }));
  await expect.poll(() => fleet.processes[0]?.output()).toMatch(new RegExp(`sequence.*${table}`));
  await stack.database.query(`SELECT setval(pg_get_serial_sequence('${table}', 'id'), 5000)`);
  await stack.drained();
  expect([await recipientsOf(stack, 'moved'), await deadLetters()]).toEqual([['7'], 0]);
});
