import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createChannel } from '../../shared/channel/index.js';
import { LOSSES } from '../faults/broker.js';
import { alert, count, lowBalance, membership, note, recipientsOf, snapshot } from '../support/events.js';
import catalog from '../support/notes-catalog.mjs';
import { ROOT } from '../support/run.js';
import { type Stack, startStack } from '../support/stack.js';

let stack: Stack;
beforeAll(async () => {
  const env = { CATALOG: join(ROOT, 'test/support/notes-catalog.mjs'), LOCALE: 'en', TIME_ZONE: 'UTC' };
  stack = await startStack({ services: ['outbox-relay', 'notification-writer'], env });
});
afterAll(() => stack.stop());

const outcomeOf = async (eventId: string) =>
  (await stack.database.query('SELECT * FROM tb_event_outcome WHERE event_id = $1', [eventId]))[0];

const rowsOf = (eventId: string) =>
  stack.database.query(
    `SELECT recipient_kind, recipient_id, title, body, is_read AS muted FROM tb_notification
     WHERE event_id = $1 AND recipient_id NOT LIKE '%filler%' ORDER BY recipient_id`,
    [eventId],
  );

// The writer lists a small group itself and leaves a large one to PostgreSQL. Both must reach the same people.
describe.each([
  ['small', 0],
  ['large', 150],
])('a %s group', (group, fillers) => {
  const id = (name: string) => `${group}-${name}`;
  const to = { groups: [group, 'empty'], accounts: [id('berlin')], except: { accounts: [id('author')] } };
  const at = '2027-01-04T08:00:00Z';
  const row = (name: string, title: string, body: string, more = {}) => ({
    recipient_kind: 'account',
    recipient_id: id(name),
    title,
    body,
    muted: false,
    ...more,
  });

  beforeAll(async () => {
    const names = ['author', 'berlin', 'left', 'muting', 'off', 'plain', 'tokyo'];
    await stack.database.query("INSERT INTO tb_preference VALUES ($1, 'account', '{note.open}')", [id('muting')]);
    await stack.deliver(
      ...names.map((name) => membership(group, { account_id: id(name) })),
      ...Array.from({ length: fillers }, (_, n) => membership(group, { account_id: id(`filler-${n}`) })),
      membership(group, { customer_id: id('buyer') }),
      membership(group, { account_id: id('left'), version: 3, member: false }),
      membership(group, { account_id: id('left'), version: 2 }),
      snapshot('account', id('berlin'), { locale: 'de-AT', time_zone: 'Europe/Berlin' }),
      snapshot('account', id('tokyo'), { locale: 'not a tag', time_zone: 'Asia/Tokyo' }),
      snapshot('account', id('off'), { enabled: false }),
      note(id('open'), to, { at }),
      note(id('urgent'), to, { urgent: true }),
      note(id('internal'), to, {}, 'note.internal'),
    );
  });

  test('reaches its enabled members once, each in their language and zone, without the excepted', async () => {
    expect(await rowsOf(id('open'))).toEqual([
      row('berlin', 'Notiz', expect.stringContaining('09:00')),
      row('buyer', 'Note', '2027-01-04 08:00', { recipient_kind: 'personal_customer' }),
      row('muting', 'Note', '2027-01-04 08:00', { muted: true }),
      row('plain', 'Note', '2027-01-04 08:00'),
      row('tokyo', 'Note', '2027-01-04 17:00'),
    ]);
    expect(await outcomeOf(id('open'))).toMatchObject({ recipients: 5 + fillers, empty_groups: ['empty'] });
    const skipped = 'SELECT recipient_id, reason FROM tb_skipped_recipient WHERE event_id = $1';
    expect(await stack.database.query(skipped, [id('open')])).toEqual([
      { recipient_id: id('author'), reason: 'excepted' },
    ]);
  });

  test('does not mute a critical notification, nor another type', async () => {
    expect(await rowsOf(id('urgent'))).toContainEqual(row('muting', 'Note', 'Hello'));
    expect(await rowsOf(id('internal'))).toContainEqual(row('muting', 'Note', 'Hello'));
  });

  test('leaves out its customers for a category that they cannot see', async () => {
    expect(await recipientsOf(stack, id('internal'))).not.toContain(id('buyer'));
    expect(await outcomeOf(id('internal'))).toMatchObject({ recipients: 4 + fillers });
  });

  test('gives a channel the same recipients and text, and the channel writes nothing', async () => {
    const url = `${stack.database.url}?options=${encodeURIComponent('-c default_transaction_read_only=on')}`;
    const channel = createChannel({ databaseUrl: url, catalog, locale: 'en', timeZone: 'UTC' });
    const deliveries = [];
    for await (const delivery of channel.deliveries(note(id('open'), to, { at }))) deliveries.push(delivery);
    await channel.close();
    expect(deliveries).toHaveLength(5 + fillers);
    const people = deliveries.filter(({ recipient_id }) => !recipient_id.includes('filler'));
    people.sort((a, b) => a.recipient_id.localeCompare(b.recipient_id));
    expect(people).toMatchObject(await rowsOf(id('open')));
    expect(people.map(({ locale }) => locale)).toEqual(['de-AT', 'en', 'en', 'en', 'en']);
  });

  test('counts those who have a row from another content of the event id', async () => {
    await stack.deliver(
      note(id('twice'), { accounts: [id('plain'), 'other'] }),
      note(id('twice'), { groups: [group] }),
    );
    const outcomes = 'SELECT left_alone FROM tb_event_outcome WHERE event_id = $1 ORDER BY published_seq';
    expect(await stack.database.query(outcomes, [id('twice')])).toEqual([{ left_alone: null }, { left_alone: 1 }]);
  });
});

test('everyone is all that the directory has as enabled, of one kind', async () => {
  await stack.deliver(
    snapshot('customer', 'c1'),
    snapshot('customer', 'c2', { locale: 'de' }),
    snapshot('customer', 'c3', { deleted: true }),
    snapshot('customer', 'c4'),
    note('all', { everyone: 'customers', except: { customers: ['c4'] } }),
    { event_id: 'announced', type: 'system.announcement', data: { title: 'Hello', message: 'all' } },
  );
  expect((await rowsOf('all')).map((row) => `${row.recipient_id} ${row.title}`)).toEqual(['c1 Note', 'c2 Notiz']);
  expect(await recipientsOf(stack, 'announced')).toHaveLength(
    await count(stack, "tb_directory_recipient WHERE kind = 'account' AND enabled"),
  );
});

test('an event whose only recipient is excepted ends as no_recipient, with its target', async () => {
  await stack.deliver(note('own', { accounts: ['me'], except: { accounts: ['me'] } }, { task: 'T1' }));
  expect(await outcomeOf('own')).toMatchObject({ outcome: 'no_recipient', target_type: 'task', target_id: 'T1' });
});

test('a membership applies to the events published after it, and to no earlier one', async () => {
  const to = { groups: ['turns'], accounts: ['witness'] };
  const joiner = (version: number, member: boolean) => membership('turns', { account_id: 'j', version, member });
  await stack.deliver(note('turn-1', to), joiner(1, true), note('turn-2', to), joiner(2, false), note('turn-3', to));
  const rows = await stack.database.query("SELECT event_id FROM tb_notification WHERE recipient_id = 'j'");
  expect(rows).toEqual([{ event_id: 'turn-2' }]);
});

test('a shop stops reaching its former owner, and a deleted one reaches nobody', async () => {
  const both = { primary_account_id: 'owner', salesperson_id: 'seller' };
  await stack.deliver(
    snapshot('shop', 'sold', both),
    snapshot('shop', 'sold', { ...both, version: 2, primary_account_id: null }),
    lowBalance('ownerless', 'sold'),
    snapshot('shop', 'sold', { ...both, version: 3, deleted: true }),
    lowBalance('closed', 'sold'),
  );
  expect(await recipientsOf(stack, 'ownerless')).toEqual(['seller']);
  expect(await outcomeOf('closed')).toMatchObject({ outcome: 'no_recipient' });
});

test('of snapshots under one id and version the last published wins, also after the stream is read again', async () => {
  const roles = (id: string, ...names: string[]) => ({
    ...snapshot('account', id, { roles: names }),
    event_id: `${id}-v1`,
  });
  await stack.deliver(roles('back', 'finance'), roles('back'), roles('back', 'finance'));
  await stack.deliver(roles('away'), roles('away', 'finance'));
  await stack.deliver(roles('away'), alert('before', { roles: ['finance'] }));
  await LOSSES['the consumer is deleted']?.(stack.nats);
  await stack.deliver(alert('after', { roles: ['finance'] }));
  expect(await recipientsOf(stack, 'before')).toEqual(['back']);
  expect(await recipientsOf(stack, 'after')).toEqual(['back']);
});

test("the writer records its categories' retention for the janitor", async () => {
  const rows = await stack.database.query('SELECT * FROM tb_category_retention');
  expect(rows).toContainEqual({ category: 'internal', kept_days: 400, kept_while_shown: false });
  expect(rows).toContainEqual({ category: 'expiry', kept_days: 180, kept_while_shown: true });
});
