import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { publishRaw } from '../faults/broker.js';
import { createDatabase } from '../support/database.js';
import { count, recipientsOf, report, resolution, snapshot, ticket, withdrawal } from '../support/events.js';
import { runCli, spawnService } from '../support/processes.js';
import { ROOT } from '../support/run.js';
import { freePort } from '../support/servers.js';
import { type OperatorStack, startOperatorStack } from './operator.js';
import { scrape } from './scrape.js';

let stack: OperatorStack;
beforeAll(async () => {
  stack = await startOperatorStack({ CATALOG: join(ROOT, 'test/support/waiting-catalog.mjs'), RETRY_DELAYS: '0' });
});
afterAll(() => stack.stop());

const TOMORROW = new Date(Date.now() + 86_400_000).toISOString();
const to = (account: string, id: string, type: string, more = {}) =>
  ticket(id, 'org', id, { to: [account], ...more }, type);
const run = (line: string) => report(stack, ...line.split(' '));
const outcomes = async (line: string) => (await run(`trace ${line}`)).map((each) => `${each.event_id} ${each.outcome}`);
const auditOf = (type: string) =>
  stack.database.query(
    "SELECT action, actor, detail FROM tb_audit_event WHERE type = $1 AND action ~ '^operator.(?!trace)' ORDER BY id",
    [type],
  );
const publishFlood = (prefix: string, type: string, events: number) =>
  stack.database.query(
    `SELECT count(belfry_publish($1 || n, $2, json_build_object('ticket_id', n, 'to', ARRAY['flooded'])))
     FROM generate_series(1, ${events}) AS n`,
    [prefix, type],
  );

test('a reminder is scheduled in each trace, with its time, and is no problem', async () => {
  await stack.deliver(to('r', 'soon', 'ticket.reminder', { remind_at: TOMORROW }));
  const scheduled = { event_id: 'soon', outcome: 'scheduled', due_at: TOMORROW };
  expect(await run('trace soon')).toMatchObject(scheduled);
  for (const by of ['--target ticket:soon', '--account r', '--account r --target ticket:soon']) {
    expect(await run(`trace ${by}`)).toMatchObject([scheduled]);
    expect((await stack.text('trace', ...by.split(' '))).match(/scheduled for \S+/g)).toEqual([
      `scheduled for ${TOMORROW}`,
    ]);
  }
  expect(await run('status --wait')).toMatchObject({ waiting: { scheduled: 1, held: 0, queued: 0 }, problems: [] });
  expect(await run('erase --account someone --yes')).toMatchObject({ remains: { waiting: 1 } });

  await stack.deliver(resolution('solved', { target_type: 'ticket', target_id: 'soon', tenant: 'org' }));
  expect(await stack.text('trace', 'soon')).toContain('Resolved before it was written');
  await stack.database.query("UPDATE tb_event_outcome SET due_at = now() WHERE event_id = 'soon'");
  await run('status --wait');
  expect(await run('trace soon')).toMatchObject({ outcome: 'cancelled', due_at: null });
  expect(await run('trace --account r')).toMatchObject([{ outcome: 'skipped', reason: 'cancelled' }]);
  expect(await stack.refusal('replay', 'soon')).toContain('was cancelled');
});

test("a person's trace shows a waiting reminder as withdrawn or resolved, also if only for them", async () => {
  const remind = (id: string) => to('traced', id, 'ticket.reminder', { remind_at: TOMORROW });
  await stack.deliver(
    ...['mine', 'theirs', 'done'].map(remind),
    withdrawal('w-mine', { event_id: 'mine', account_id: 'traced' }),
    withdrawal('w-theirs', { event_id: 'theirs', account_id: 'another' }),
    resolution('r-done', { target_type: 'ticket', target_id: 'done', tenant: 'org' }),
  );
  onTestFinished(() => run('erase --account traced --yes'));
  expect((await outcomes('--account traced')).sort()).toEqual(['done resolved', 'mine withdrawn', 'theirs scheduled']);
});

test('a held type waits while others go on, is listed and measured, and is written after its release', async () => {
  expect(await run('hold --type ticket.due --operator ann')).toMatchObject({ already: false });
  expect(await run('hold --type ticket.due --operator bob')).toMatchObject({ already: true });
  await stack.deliver(to('h', 'held', 'ticket.due'), to('h', 'free', 'ticket.replied'));
  expect((await outcomes('--account h')).sort()).toEqual(['free written', 'held held']);
  expect(await run('status --wait')).toMatchObject({
    holds: [{ type: 'ticket.due', actor: 'operator:ann', events: 1 }],
    problems: [],
  });
  expect(await stack.text('status')).toMatch(/Held: ticket.due, by operator:ann since \S+; 1 waiting/);
  expect(await scrape(stack.services['outbox-relay'])).toContain('belfry_events_waiting{state="held"} 1');
  await stack.database.query("UPDATE tb_hold SET held_at = now() - interval '25 hours'");
  expect((await run('status')).problems).toEqual(['The type ticket.due has been held for over a day.']);

  expect(await run('release --type ticket.due --operator bob')).toMatchObject({ released: true });
  expect(await run('release --type ticket.due')).toMatchObject({ released: false });
  expect(await run('status --wait')).toMatchObject({ holds: [] });
  expect(await recipientsOf(stack, 'held')).toEqual(['h']);
  expect(await auditOf('ticket.due')).toMatchObject([
    { action: 'operator.hold', actor: 'operator:ann' },
    { action: 'operator.release', actor: 'operator:bob' },
  ]);
});

test('release --discard drops the held events, also those still on their way, and keeps reminders', async () => {
  await run('hold --type ticket.reminder');
  await stack.deliver(
    to('d', 'dropped', 'ticket.reminder'),
    to('d', 'kept', 'ticket.reminder', { remind_at: TOMORROW }),
  );
  await publishFlood('flood-', 'ticket.reminder', 5100);
  expect(await run('release --type ticket.reminder --discard')).toMatchObject({ discarded: 5101 });
  expect(await run('status --wait')).toMatchObject({ holds: [], waiting: { scheduled: 1 }, problems: [] });
  expect(await count(stack, "tb_notification WHERE type = 'ticket.reminder'")).toBe(0);
  expect(await count(stack, "tb_event_outcome WHERE type = 'ticket.reminder' AND payload IS NOT NULL")).toBe(1);
  expect(await stack.text('trace', '--account', 'd')).toMatch(/dropped .*: cancelled, discarded/);
  expect((await auditOf('ticket.reminder')).map(({ detail }) => detail)).toEqual([
    {},
    { events: 5000 },
    { events: 101 },
    { discarded: 5101 },
  ]);
});

test("release --discard drops the type's retries too, and those of no other type", async () => {
  const retry = (id: string, type: string) =>
    `('${id}', gen_random_uuid(), '${type}', 'retrying', 1, 'No shop.', '{}', '${TOMORROW}')`;
  await stack.database.query(`
    INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, reason, payload, due_at)
    VALUES ${retry('retry-held', 'ticket.replied')}, ${retry('retry-other', 'ticket.plain')}`);
  onTestFinished(() => stack.database.query("DELETE FROM tb_event_outcome WHERE event_id LIKE 'retry-%'"));
  await run('hold --type ticket.replied');
  expect(await run('release --type ticket.replied --discard')).toMatchObject({ discarded: 1 });
  expect(await run('trace retry-held')).toMatchObject({ discarded: true, reason: 'No shop.' });
  expect(await run('trace retry-other')).toMatchObject({ outcome: 'pending' });
});

test('erase counts the stored events that it drops', async () => {
  await stack.deliver(
    to('leaver', 'alone', 'ticket.reminder', { remind_at: TOMORROW }),
    ticket('unheard', 'closed', 1, {}),
  );
  expect(await stack.refusal('erase', '--account', 'leaver')).toContain('1 stored event');
  expect(await run('erase --account leaver --yes')).toMatchObject({ deleted: { events: 1 } });
  expect(await stack.text('erase', '--tenant', 'closed', '--yes')).toContain('0 notifications and 1 stored event');
});

test('a replay of an event whose tenant is erased says so', async () => {
  await stack.deliver(
    { event_id: 'closing', type: 'directory.tenant.erased', data: { tenant: 'shut' } },
    ticket('too-late', 'shut', 1, { to: ['t'] }),
  );
  expect(await stack.refusal('replay', 'too-late')).toContain('Its tenant has been erased.');
});

test.each([
  ['hold --type ticket.misspelt', 'not a notification type'],
  ['hold --type notification.withdrawn', 'not a notification type'],
  ['release --type ticket.misspelt', 'not a notification type'],
  ['release --type ticket.survey --discard', 'is not held, so nothing was discarded'],
  ['withdraw --type ticket.misspelt --since 1h --yes', 'not a notification type'],
  ['withdraw --type notification.resolved --since 1h --yes', 'not a notification type'],
  ['withdraw --type ticket.due --yes', '--type and --since'],
  ['withdraw held --type ticket.due --since 1h', 'either an event id'],
  ['withdraw --type ticket.due --since 2020-01-01T10:00', '--since has no zone'],
  ['stats --since lately', '--since must be a time'],
  ['status --timeout soon', 'a number of seconds'],
])('%s is refused', async (line, cause) => {
  expect(await stack.refusal(...line.split(' '))).toContain(cause);
});

test('an old queue is stuck only while it stands still, and --wait says what is left when its time is up', async () => {
  await run('hold --type ticket.survey');
  await stack.deliver(to('q', 'first', 'ticket.survey'), to('q', 'second', 'ticket.survey'));
  const startWriter = await stack.suspend('notification-writer');
  await run('release --type ticket.survey');
  const age = "UPDATE tb_event_outcome SET due_at = now() - interval '1 hour' WHERE type = 'ticket.survey'";
  await stack.database.query(age);
  expect(await run('trace first')).toMatchObject({ outcome: 'queued' });

  await stack.publish(to('q', 'late', 'ticket.replied'));
  const { code, stdout } = await stack.cli(['status', '--timeout', '0.1']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/Queued in the background: 2, the oldest due for 360\d.* s; STUCK/);
  expect(stdout).toContain('PROBLEM: Queued events have been due for over two minutes');
  expect(stdout).toMatch(/PROBLEM: Not finished after 0.1 s. The outbox \S+ has 1 event.*The queue has 2 events/);

  // As when one large event is written in parts.
  const addPart = "UPDATE tb_event_outcome SET recipients = recipients + 1 WHERE event_id = 'first'";
  const parts = setInterval(() => stack.database.query(addPart), 50);
  expect(await run('status').finally(() => clearInterval(parts))).toMatchObject({
    waiting: { queued: 2, stuck: false },
  });

  const [status] = await Promise.all([run('status --wait'), startWriter()]);
  expect(status.waiting).toMatchObject({ queued: 0, stuck: false });
  expect(await count(stack, "tb_notification WHERE recipient_id = 'q'")).toBe(3);
});

test('--wait covers the stream, another outbox, bulk events and retries, and needs NATS', async () => {
  const business = await createDatabase();
  const relay = spawnService('outbox-relay', { ...stack.env, OUTBOX_DATABASE_URL: business.url });
  onTestFinished(async () => {
    await relay.stop();
    await stack.database.query('DELETE FROM tb_outbox_relay WHERE name = $1', [
      `${new URL(business.url).pathname.slice(1)}.public`,
    ]);
    await business.drop();
  });
  await relay.ready();
  await business.query(`SELECT belfry_publish('far', 'ticket.survey', '{"ticket_id": 1, "to": ["w"]}')`);
  await stack.publish(to('w', 'failing', 'ticket.replied', { shop: 'unknown' }));
  await publishRaw(stack.nats, 'ticket.replied', JSON.stringify(to('w', 'direct', 'ticket.replied')));
  expect(await run('status --wait')).toMatchObject({ retrying: 0, dead_letters: 1 });
  expect((await outcomes('--account w')).sort()).toEqual(['direct written', 'failing dead_letter', 'far written']);
  await run('dead-letters discard failing');

  const env = { ...stack.env, NATS_URL: `nats://127.0.0.1:${await freePort()}` };
  expect(await runCli(['status', '--wait'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs NATS'),
  });
});

test('withdraw --type counts, and with --yes hides what is written, held, failed or reached nobody in that span', async () => {
  const plain = (id: string, more = {}) => to('x', id, 'ticket.plain', more);
  const now = async () =>
    (await stack.database.query('SELECT pg_sleep(0.002), clock_timestamp() AS now'))[0].now.toISOString();
  await stack.deliver(plain('before'), snapshot('account', 'off', { enabled: false }));
  const since = await now();
  await stack.deliver(
    plain('wrong', { to: ['x', 'y'] }),
    plain('dead', { shop: 'later' }),
    plain('nobody', { to: ['off'] }),
    plain('gone'),
    withdrawal('earlier', { event_id: 'gone' }),
    to('x', 'other', 'ticket.replied'),
  );
  await run('status --wait');
  await run('hold --type ticket.plain');
  await stack.deliver(plain('waits'));
  const until = await now();
  await stack.deliver(plain('after'));
  await run('status --wait');

  const line = `withdraw --type ticket.plain --since ${since} --until ${until}`;
  expect(await run(line)).toMatchObject({ events: 4, rows: 2, withdrawn: false, backlog: [] });
  expect(await count(stack, 'tb_notification WHERE withdrawn_at IS NOT NULL')).toBe(1);
  expect(await run(`${line} --yes --operator ann`)).toMatchObject({ events: 4, rows: 2, withdrawn: true });
  expect(await count(stack, 'tb_notification WHERE withdrawn_at IS NOT NULL')).toBe(3);
  expect(await run(`${line} --yes`)).toMatchObject({ events: 0 });
  expect((await auditOf('ticket.plain')).filter(({ action }) => action === 'operator.withdraw')).toMatchObject([
    { actor: 'operator:ann', detail: { since, until, events: 4, rows: 2 } },
  ]);

  await stack.deliver(
    snapshot('shop', 'later', { primary_account_id: 'x' }),
    snapshot('account', 'off', { version: 2 }),
  );
  for (const next of ['release --type ticket.plain', 'replay dead', 'replay nobody', 'status --wait']) await run(next);
  const shown =
    "SELECT DISTINCT event_id, withdrawn_at IS NULL AS shown FROM tb_notification WHERE type = 'ticket.plain'";
  const rows = await stack.database.query(shown);
  expect(Object.fromEntries(rows.map((row) => [row.event_id, row.shown]))).toEqual({
    before: true,
    wrong: false,
    dead: false,
    nobody: false,
    gone: false,
    waits: false,
    after: true,
  });
  expect(await recipientsOf(stack, 'other')).toEqual(['x']);
});

test('withdraw --type takes more than one batch, and says what a stopped writer has left', async () => {
  const since = new Date().toISOString();
  await publishFlood('many-', 'ticket.due', 5100);
  await run('status --wait');
  const startWriter = await stack.suspend('notification-writer');
  await stack.publish(to('x', 'behind', 'ticket.due'));
  const args = ['withdraw', '--type', 'ticket.due', '--since', since];
  expect(await stack.text(...args)).toMatch(/^Found 5100 events.*add --yes.*on their way.*The outbox \S+ has 1 event/s);
  await stack.database.query("UPDATE tb_stream_checkpoint SET recorded_at = now() - interval '1 minute'");
  expect(await stack.refusal(...args, '--yes')).toMatch(
    /only 0 of 5100 events so far. No writer is at work. The outbox keeps 5100 withdrawals. Run the command again/,
  );
  await startWriter();
  await stack.drained();
  expect(await stack.text(...args, '--yes')).toMatch(/^Withdrew 1 event /);
  expect(await count(stack, "tb_notification WHERE type = 'ticket.due' AND withdrawn_at IS NOT NULL")).toBe(5101);
});

test('withdraw --type leaves the events of another type that have the same id, earlier or later', async () => {
  const reminder = to('reminded', 'order-5', 'ticket.reminder', { remind_at: TOMORROW });
  await stack.deliver(to('earlier', 'order-5', 'ticket.replied'), reminder);
  const since = new Date().toISOString();
  await stack.deliver(to('wrong', 'order-5', 'ticket.due'));
  expect(await run(`withdraw --type ticket.due --since ${since} --yes`)).toMatchObject({ events: 1, rows: 1 });
  await stack.deliver(to('later', 'order-5', 'ticket.plain'));
  expect(await outcomes('--account reminded')).toEqual(['order-5 scheduled']);
  const shown =
    "SELECT recipient_id FROM tb_notification WHERE event_id = 'order-5' AND withdrawn_at IS NULL ORDER BY 1";
  expect(await stack.database.query(shown)).toEqual([{ recipient_id: 'earlier' }, { recipient_id: 'later' }]);
  expect(await run(`withdraw --type ticket.plain --since ${since}`)).toMatchObject({ events: 1 });
});

test('withdraw --type fails if the writer could not apply a withdrawal', async () => {
  const since = new Date().toISOString();
  await stack.deliver(to('x', 'stubborn', 'ticket.replied'));
  await stack.database.query("ALTER TABLE tb_withdrawal ADD CHECK (subject NOT LIKE 'event stubborn%')");
  const refusal = await stack.refusal('withdraw', '--type', 'ticket.replied', '--since', since, '--yes');
  const [, id] = refusal.match(/could not apply.*"belfry trace (\S+)"/);
  await run('status --wait');
  await run(`dead-letters discard ${id}`);
});

test('a command that waits for its events puts none into an outbox that has never had a relay', async () => {
  const unserved = await createDatabase();
  onTestFinished(() => unserved.drop());
  await stack.deliver(to('x', 'unserved', 'ticket.replied'));
  const options = { env: { ...stack.env, OUTBOX_DATABASE_URL: unserved.url }, input: 'account_id,enabled\nu,t' };
  for (const line of [
    'withdraw --type ticket.replied --since 1h',
    'directory sync --accounts - --taken-at 2020-01-01T00:00Z',
    'erase --account x',
  ]) {
    const { code, stderr } = await runCli([...line.split(' '), '--yes'], options);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('No relay has ever served') });
  }
  expect(await count({ database: unserved }, 'tb_outbox_event')).toBe(0);
});

test('stats counts the events and rows of each type since a time, also those that wait or were imported', async () => {
  const since = new Date().toISOString();
  await stack.database.query(`
    INSERT INTO tb_preference (recipient_kind, recipient_id, muted_types) VALUES ('account', 'quiet', '{ticket.survey}');
    INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, created_at)
    SELECT 'imported-' || days, 'account', 's', 'system', 'old.type', 'info', '', '', now() - days * interval '1 day'
    FROM unnest('{0, 6, 8}'::int[]) AS days`);
  await stack.deliver(
    to('s', 'asked', 'ticket.survey', { to: ['s', 'reader', 'quiet'] }),
    to('s', 'unasked', 'ticket.survey'),
    withdrawal('take-back', { event_id: 'unasked' }),
    to('s', 'later', 'ticket.reminder', { remind_at: TOMORROW }),
  );
  await run('status --wait');
  await stack.database.query(
    "UPDATE tb_notification SET is_read = true, read_at = now() WHERE recipient_id = 'reader'",
  );
  expect(await run(`stats --since ${since}`)).toEqual([
    { type: 'ticket.survey', events: 2, rows: 4, read: 1, muted: 1, withdrawn: 1 },
    { type: 'old.type', events: 1, rows: 1, read: 0, muted: 0, withdrawn: 0 },
    { type: 'ticket.reminder', events: 1, rows: 0, read: 0, muted: 0, withdrawn: 0 },
  ]);
  expect(await stack.text('stats')).toMatch(
    /events +rows +read +muted +withdrawn +type\n.* 2 +2 +0 +0 +0 +old\.type\n/s,
  );
});

test('an event with one bad field is found by the people and the target that its other fields name', async () => {
  await run('erase --account erased --yes');
  await stack.deliver(
    ticket('bad-name', 'org', 'B1', { to: ['b', 'c', 'erased'], agent_name: {} }),
    ticket('bad-target', 'org', {}, { to: ['b'] }),
    ticket('bad-people', 'org', 'B1', { to: {} }),
    ticket('bad-tenant', {}, 'B2', { to: ['b'] }),
    ticket('bad-time', 'org', 'B2', { to: ['b'], remind_at: 'soon' }, 'ticket.reminder'),
    to('b', 'bad-day', 'ticket.reminder', { remind_at: TOMORROW }),
  );
  // By its day, the reminder's entry has left the catalog.
  await stack.database.query(`
    UPDATE tb_event_outcome SET due_at = now(), subject = 'belfry.events.ticket.removed',
      payload = convert_to(replace(convert_from(payload, 'UTF8'), 'ticket.reminder', 'ticket.removed'), 'UTF8')
    WHERE event_id = 'bad-day'`);
  await run('status --wait');
  const found = async (line: string) => (await outcomes(line)).sort();
  const dead = (...names: string[]) => names.map((name) => `bad-${name} dead_letter`);
  expect(await found('--account b')).toEqual(dead('day', 'name', 'target', 'tenant', 'time'));
  expect(await found('--account c --target ticket:B1')).toEqual(dead('name'));
  expect(await found('--target ticket:B1')).toEqual(dead('name', 'people'));
  expect(await found('--target ticket:B2')).toEqual(dead('tenant', 'time'));
  expect(await found('--target ticket:bad-day')).toEqual(dead('day'));
  expect(await run('trace bad-name')).toMatchObject({ tenant: 'org' });
  expect(await stack.text('trace', '--account', 'c')).toMatch(/bad-name .*dead_letter\n +data.agent_name /);

  await run('erase --account c --yes');
  expect(await count(stack, "tb_skipped_recipient WHERE recipient_id IN ('c', 'erased')")).toBe(0);
});
