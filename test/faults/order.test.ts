import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { count, locksOn, membership, note, recipientsOf, report, snapshot, withdrawal } from '../support/events.js';
import { spawnService } from '../support/processes.js';
import { ROOT } from '../support/run.js';
import { type Stack, startStack } from '../support/stack.js';
import { consumerInfo, publishRaw, steal } from './broker.js';
import { metric } from './fleet.js';

const ENV = { CATALOG: join(ROOT, 'test/support/notes-catalog.mjs'), LEASE_SECONDS: '2', RETRY_DELAYS: '3600' };

/** A relay and the writer `first`, which is at work. */
async function start(env = {}): Promise<Stack> {
  const stack = await startStack({ services: ['outbox-relay'], env: { ...ENV, ...env } });
  onTestFinished(() => stack.stop());
  await addWriter(stack, 'first');
  await stack.deliver(membership('team', { account_id: 'leaver' }), membership('team', { account_id: 'stayer' }));
  return stack;
}

function addWriter(stack: Stack, key: string) {
  stack.services[key] = spawnService('notification-writer', stack.env);
  return stack.services[key].ready();
}

/** Makes the write of the event `slow` wait, as a bulk does, until it is let go. */
async function holdSlowEvent(stack: Stack) {
  await stack.database.query(`
    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
    CREATE TRIGGER hold BEFORE INSERT ON tb_notification FOR EACH ROW WHEN (NEW.event_id = 'slow') EXECUTE FUNCTION hold()`);
  const letGo = await stack.database.hold('SELECT pg_advisory_xact_lock(1)');
  const waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
  return { letGo, isReached: () => expect.poll(() => count(stack, waiting)).toBeGreaterThan(0) };
}

const removal = () => membership('team', { account_id: 'leaver', version: 2, member: false });
const toTeam = (event_id: string) => note(event_id, { groups: ['team'] });
const published = (stack: Stack) => expect.poll(() => count(stack, 'tb_outbox_event WHERE stream_seq IS NULL')).toBe(0);
const rowsOf = (stack: Stack, id: string) => count(stack, `tb_notification WHERE recipient_id = '${id}'`);

test.each(['is busy', 'is killed', 'freezes'])(
  'a removal holds for later events while the writer that has it %s, and a second writer runs',
  async (fate) => {
    const stack = await start();
    const slow = await holdSlowEvent(stack);
    await stack.publish(toTeam('slow'), removal());
    await slow.isReached();
    await addWriter(stack, 'second');
    if (fate !== 'is busy') stack.services.first.signal(fate === 'is killed' ? 'SIGKILL' : 'SIGSTOP');
    for (let n = 0; n < 5; n++) await stack.publish(toTeam(`later-${n}`));
    await published(stack);
    slow.letGo();
    await stack.drained();
    expect([await rowsOf(stack, 'leaver'), await rowsOf(stack, 'stayer')]).toEqual([1, 6]);

    stack.services.first.signal('SIGCONT');
    await stack.deliver(toTeam('last'));
    expect(await recipientsOf(stack, 'last')).toEqual(['stayer']);
    const alive = fate === 'is killed' ? [stack.services.second] : [stack.services.first, stack.services.second];
    const working = () => Promise.all(alive.map((writer) => metric(writer, 'belfry_writer_working')));
    await expect.poll(async () => (await working()).filter(Boolean).length).toBe(1);
  },
);

test('a removal that someone else has acknowledged still comes before later events', async () => {
  const stack = await start();
  await stack.services.first.stop();
  await publishRaw(stack.nats, 'directory.member.changed', JSON.stringify(removal()));
  expect(await steal(stack.nats, 1)).toBe(1);
  await stack.publish(toTeam('later'));
  await addWriter(stack, 'second');
  await stack.drained();
  expect(await recipientsOf(stack, 'later')).toEqual(['stayer']);
});

test('a writer at work reads the messages that someone else takes from its consumer, also the newest', async () => {
  const stack = await start({ LEASE_SECONDS: '60' });
  async function takeAway(event) {
    stack.services.first.signal('SIGSTOP');
    await expect.poll(async () => (await consumerInfo(stack.nats)).num_waiting).toBe(0);
    await publishRaw(stack.nats, event.type, JSON.stringify(event));
    expect(await steal(stack.nats, 1)).toBe(1);
  }
  await takeAway(removal());
  await publishRaw(stack.nats, 'note.open', JSON.stringify(toTeam('later')));
  stack.services.first.signal('SIGCONT');
  await expect.poll(() => recipientsOf(stack, 'later')).toEqual(['stayer']);

  await takeAway(toTeam('newest'));
  stack.services.first.signal('SIGCONT');
  await expect.poll(() => recipientsOf(stack, 'newest')).toEqual(['stayer']);
});

test('the order holds when three writers in a row die over a batch, and its events are tried one by one', async () => {
  const stack = await start();
  const slow = await holdSlowEvent(stack);
  const joiner = membership('team', { account_id: 'joiner' });
  await stack.publish(toTeam('slow'), toTeam('before'), removal(), joiner, toTeam('after'));
  for (const [dying, next] of [
    ['first', 'second'],
    ['second', 'third'],
    ['third', 'fourth'],
  ]) {
    await expect.poll(() => metric(stack.services[dying], 'belfry_writer_working')).toBe(1);
    await slow.isReached();
    if (dying === 'third')
      expect(await count(stack, "tb_event_outcome WHERE event_id = 'slow' AND crashes > 0")).toBe(1);
    stack.services[dying].signal('SIGKILL');
    await stack.database.query(`
      SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event_type = 'Lock'`);
    await addWriter(stack, next);
  }
  await slow.isReached();
  slow.letGo();
  await stack.drained();
  await expect.poll(() => recipientsOf(stack, 'slow')).not.toEqual([]);
  expect(await recipientsOf(stack, 'slow')).toEqual(['leaver', 'stayer']);
  expect(await recipientsOf(stack, 'before')).toEqual(['leaver', 'stayer']);
  expect(await recipientsOf(stack, 'after')).toEqual(['joiner', 'stayer']);
});

test('when erase returns, no row follows from the batch that was being written', async () => {
  const stack = await start();
  await stack.database.query(`
    INSERT INTO tb_directory_member (group_key, kind, id) SELECT 'group:all', 'account', n FROM generate_series(1, 3000) n;
    CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.5); RETURN NULL; END';
    CREATE TRIGGER slowly AFTER INSERT ON tb_notification EXECUTE FUNCTION slowly()`);
  const bulk = Array.from({ length: 14 }, (_, n) => note(`bulk-${n}`, { groups: ['all'] }));
  await stack.publish(...bulk, note('personal', { accounts: ['leaver'] }));
  await expect.poll(() => count(stack, 'tb_notification')).toBeGreaterThan(0);
  await report(stack, 'erase', '--account', 'leaver', '--yes');
  expect(await rowsOf(stack, 'leaver')).toBe(0);
  await stack.drained();
  expect([await rowsOf(stack, 'leaver'), await count(stack, 'tb_notification')]).toEqual([0, 42_000]);
});

test('erase says that nothing is erased while no writer works, and the erasure is applied when one does', async () => {
  const stack = await start();
  await stack.deliver(toTeam('earlier'));
  await stack.services.first.stop();
  await stack.database.query("UPDATE tb_stream_checkpoint SET recorded_at = now() - interval '1 minute'");
  expect(await stack.cli(['erase', '--account', 'leaver', '--yes'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Nothing is erased yet. No writer is at work.'),
  });
  await addWriter(stack, 'second');
  await stack.drained();
  expect(await recipientsOf(stack, 'earlier')).toEqual(['stayer']);
});

/** A retry has no place in the stream, so the next writer does not wait for it. */
async function retrySlowEvent(stack: Stack) {
  await stack.deliver(note('slow', { shops: ['late'] }), snapshot('shop', 'late', { primary_account_id: 'leaver' }));
  return () => stack.database.query("UPDATE tb_event_outcome SET due_at = now() WHERE event_id = 'slow'");
}

const erasure = { event_id: 'erasure', type: 'directory.account.erased', data: { account_id: 'leaver' } };

test.each([
  ['a withdrawal', withdrawal('withdrawal', { event_id: 'slow' }), 'tb_withdrawal'],
  ['an erasure', erasure, "tb_directory_recipient WHERE id = 'leaver'"],
])('%s reaches the rows that a frozen writer is still writing', async (_name, event, begun) => {
  const stack = await start();
  const makeDue = await retrySlowEvent(stack);
  const slow = await holdSlowEvent(stack);
  // The write outlasts its statement_timeout, so the test does not depend on how soon the next writer is at work.
  await stack.database.query(`
    CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS '
      BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW;
      EXCEPTION WHEN query_canceled THEN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END'`);
  await makeDue();
  await slow.isReached();
  stack.services.first.signal('SIGSTOP');
  await addWriter(stack, 'second');
  await stack.database.query('UPDATE tb_stream_checkpoint SET leased_until = now()');
  await stack.publish(event);
  await expect.poll(() => count(stack, begun)).toBe(1);
  slow.letGo();
  await stack.drained();
  expect(await report(stack, 'trace', 'slow')).toMatchObject({ outcome: 'delivered' });
  expect(await count(stack, 'tb_notification WHERE withdrawn_at IS NULL')).toBe(0);
});

test('a write that was held up on its way is refused once its writer has been replaced', async () => {
  const stack = await start();
  const makeDue = await retrySlowEvent(stack);
  const unlock = await stack.database.hold('LOCK tb_notification IN SHARE MODE');
  await makeDue();
  await expect.poll(() => count(stack, `${locksOn('tb_notification')} AND NOT granted`)).toBe(1);
  await stack.database.query(
    "UPDATE tb_stream_checkpoint SET holder = gen_random_uuid(), leased_until = now() + interval '1 hour'",
  );
  unlock();
  await expect.poll(() => stack.services.first.output()).toContain('no longer holds the lease');
  expect(await rowsOf(stack, 'leaver')).toBe(0);
});

test('a writer and status say how to mend a missing checkpoint, and the writer then goes on', async () => {
  const stack = await start();
  await stack.database.query('DELETE FROM tb_stream_checkpoint');
  const mend = 'INSERT INTO tb_stream_checkpoint DEFAULT VALUES';
  stack.services.second = spawnService('notification-writer', stack.env);
  await expect.poll(() => stack.services.second.output()).toContain(mend);
  expect(await stack.cli(['status'])).toMatchObject({ code: 1, stderr: expect.stringContaining(mend) });
  await stack.database.query(mend);
  await stack.deliver(toTeam('after'));
  expect(await rowsOf(stack, 'stayer')).toBe(1);
});

test('snapshots that alternate with events to a role are written in a few statements', async () => {
  const stack = await start();
  await stack.deliver(snapshot('account', 'boss', { roles: ['admin'] }));
  const pairs = Array.from({ length: 300 }, (_, n) => [
    n % 2 ? snapshot('account', `user-${n}`) : snapshot('account', 'boss', { roles: ['admin'], version: n + 2 }),
    note(`note-${n}`, { roles: ['admin'] }),
  ]);
  await stack.deliver(
    ...pairs.flat(),
    snapshot('account', 'boss', { version: 999 }),
    note('none', { roles: ['admin'] }),
  );
  const [written] = await stack.database.query(
    'SELECT count(*)::int AS rows, count(DISTINCT created_xid)::int AS statements FROM tb_notification',
  );
  expect(written.rows).toBe(300);
  expect(written.statements).toBeLessThan(30);
});
