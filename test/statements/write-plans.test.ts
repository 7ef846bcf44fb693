// The plans of the statements that the relay and the writer send for every batch.
import { hash } from 'node:crypto';
import { expect } from 'vitest';
import { changeDirectory } from '../../services/notification-writer/sql/change-directory.js';
import { DROP_FAILED_OF_ERASED } from '../../services/notification-writer/sql/effects.js';
import { lookUpChanged } from '../../services/notification-writer/sql/look-up-changed.js';
import { screen, withoutOutcome } from '../../services/notification-writer/sql/outcome.js';
import { postpone } from '../../services/notification-writer/sql/postpone.js';
import { statementsOf, toSelectorsJson } from '../../services/notification-writer/sql/select.js';
import { findDueQueues, readDue } from '../../services/notification-writer/sql/take-due.js';
import { writeNotifications } from '../../services/notification-writer/sql/write-notifications.js';
import { markPublished, requeueLost } from '../../services/outbox-relay/sql/marks.js';
import { readRows } from '../../services/outbox-relay/sql/read-rows.js';
import { deleteReceipts, deleteRows, RECEIPT_LIMIT, readReceipts } from '../../services/outbox-relay/sql/receipts.js';
import { readDirectory } from '../../shared/audience/directory.js';
import { findRecipients } from '../../shared/audience/recipients.js';
import { expandGroups } from '../../shared/audience/sql/expand-groups.js';
import { countMembers, listMembers } from '../../shared/audience/sql/look-up-groups.js';
import { lookUpPeople } from '../../shared/audience/sql/look-up-people.js';
import { lookUpSelected } from '../../shared/audience/sql/look-up-selected.js';
import { buildCatalog } from '../../shared/catalog/catalog.js';
import { createInterpreter } from '../../shared/catalog/interpret.js';
import { readMessage } from '../../shared/contract/message.js';
import { recordFailures } from '../../shared/postgres/record-failures.js';
import { refund } from '../support/events.js';
import { type PlanCase, testPlans } from './plans.js';

const SIZE = 20_000;

// A third of the events wait, a third are retried, and the others are dead letters. A tenant has 10 notifications,
// each of another target. The second half of the outbox is published.
const insert = (first: number, last: number) => `
  CREATE TEMPORARY VIEW numbers AS SELECT n FROM generate_series(${first}, ${last}) AS n;
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type, ref_id, tenant)
  SELECT 'old-' || n, 'account', n, 'system', 'a.b', 'info', '', '', 'ticket', n, n / 10 FROM numbers;
  INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, payload, due_at, published_seq)
  SELECT 'old-' || n, gen_random_uuid(), 'type.' || n % 2, ('{waiting,retrying,dead_letter}'::text[])[n % 3 + 1], 0,
    repeat('x', 200)::bytea, '2020-01-01', n FROM numbers;
  INSERT INTO tb_withdrawal (subject, published_at, published_seq) SELECT 'event old-' || n, now(), n FROM numbers;
  INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles, locale)
  SELECT 'account', n, 1, true, false, '{all}', 'de' FROM numbers;
  INSERT INTO tb_directory_shop (id, version, primary_account_id) SELECT n, 1, n FROM numbers;
  INSERT INTO tb_preference SELECT n, 'account', '{a.b}' FROM numbers;
  INSERT INTO tb_outbox_event (id, uid, event_id, type, data, stream_seq, stream_created) OVERRIDING SYSTEM VALUE
  SELECT n, md5(n::text)::uuid, n, 'a.b', repeat('x', 200), seq, CASE WHEN seq IS NOT NULL THEN 'stream' END
  FROM numbers, nullif(greatest(n - ${SIZE / 2}, 0), 0) AS seq;
  INSERT INTO tb_outbox_receipt (outbox_id, row_ids, row_uids) SELECT 'outbox', n, md5(n::text) FROM numbers;
  INSERT INTO tb_skipped_recipient (recipient_kind, recipient_id, event_id, reason)
  SELECT 'account', n, 'old-' || n, 'failed' FROM numbers WHERE n % 4 = 0;
  INSERT INTO tb_erased_tenant (tenant) SELECT 'erased-' || n FROM numbers WHERE n <= 3;
  DROP VIEW numbers`;

/** The last statement that a function sends, and what it may read. */
async function sentBy(send, maxPages: number, ...mayRead: string[]) {
  let sent: { statement: unknown; values: unknown[] };
  await send({
    async query(statement, values) {
      sent = { statement, values };
      return [];
    },
  });
  return { ...sent, maxPages, mayRead };
}

const interpreter = createInterpreter(buildCatalog());
const NO_DIRECTORY = { groups: new Map(), people: { account: new Map() } };

function eventOf(event_id: string) {
  const event = refund(event_id);
  const message = readMessage(`belfry.events.${event.type}`, Buffer.from(JSON.stringify(event)));
  const attempt = { message, published: { at: 0, seq: 0 }, number: 1 };
  const draft = interpreter(event.type, event.data);
  const recipients = findRecipients(event.type, draft, NO_DIRECTORY);
  return { ...event, ...attempt, attempt, draft, text: draft.text(), recipients, dueAt: 1 };
}

const SELECTORS = ['ix_withdrawal_anchor', 'tb_withdrawal_pkey'];
// The planner looks at the ends of the last one.
const PEOPLE = ['ix_directory_recipient_special', 'tb_directory_recipient_pkey', 'ix_directory_member_person'];
const OUTCOMES = 'tb_event_outcome_pkey';

async function casesOfBatch(size: number) {
  const events = Array.from({ length: size }, (_, n) => eventOf(`new-${n}`));
  const ids = events.map((_, n) => String(n + 1));
  const cases = {
    'the write': sentBy(
      (database) => writeNotifications(database, events),
      size * 50,
      OUTCOMES,
      'uq_notification_event_recipient',
      ...SELECTORS,
    ),
    'the write after waiting': sentBy(
      (database) =>
        writeNotifications(
          database,
          events.map((event) => ({ ...event, attempt: { ...event.attempt, from: 'waiting' } })),
        ),
      size * 50,
      OUTCOMES,
      'uq_notification_event_recipient',
      ...SELECTORS,
    ),
    'the postponing': sentBy(
      (database) => postpone(database, events),
      size * 35,
      OUTCOMES,
      'tb_directory_recipient_pkey',
    ),
    'the look-up of dead letters and holds': sentBy(
      (database) => screen(database, events),
      size * 4,
      'ix_event_outcome_dead',
      OUTCOMES,
    ),
    'the look-up of outcomes': sentBy((database) => withoutOutcome(database, events), size * 5, OUTCOMES),
    'the look-up of selectors': sentBy((database) => lookUpSelected(database, events), size * 10, ...SELECTORS),
    'the look-up of people': sentBy(
      (database) => lookUpPeople(database, ids, true),
      size * 8,
      'ix_directory_recipient_special',
      // PostgreSQL 18 can skip over its first column.
      'tb_directory_recipient_pkey',
      'tb_preference_pkey',
    ),
    'the listing of shops': sentBy(
      (database) =>
        listMembers(
          database,
          ids.map((id) => `shop:${id}`),
          { limit: 101 },
        ),
      size * 6,
      'tb_directory_member_pkey',
    ),
  };
  return Object.entries(cases).map(([name, sent]) => [`${name} for ${size}`, sent]);
}

/** Adds to what a case says. */
const having = async (more: Partial<PlanCase>, sent) => ({ ...(await sent), ...more });

/** Each case changes rows of its own, so that none meets the versions that another has rolled back. */
const idsFrom = (first: number, length: number) => Array.from({ length }, (_, n) => String(first + n));

const RECIPIENTS = 'tb_directory_recipient_pkey';
const DIRECTORY = [RECIPIENTS, 'tb_directory_shop_pkey', 'tb_directory_member_pkey', 'ix_directory_member_person'];
const SNAPSHOT = { kind: 'recipient', recipient_kind: 'account', enabled: true, deleted: false, roles: ['new'] };

function changeOf(first: number, change, maxPages: number) {
  const events = idsFrom(first, 20).map((id) => ({
    attempt: eventOf(`change-${id}`).attempt,
    changes: [{ ...change, id, version: 2 }],
  }));
  const returns = [{ delivered: events.map(() => expect.any(Number)) }];
  return having(
    { returns },
    sentBy((database) => changeDirectory(database, events), maxPages, OUTCOMES, ...DIRECTORY),
  );
}

const failures = idsFrom(1400, 20).map((id) => ({
  message: eventOf(`failed-${id}`).message,
  reason: 'It failed.',
  attempts: 1,
  about: { audience: { accounts: [id], customers: [] } },
}));
const fail = (database) => recordFailures(database, { name: 'writer' }, failures);

/** Passes on only the statements that name a table. */
const only = (table: string, database) => ({
  query: async (statement, values) => (String(statement).includes(table) ? database.query(statement, values) : []),
});

const casesOfChanges = {
  'the change of 20 people': changeOf(1100, SNAPSHOT, 1200),
  'the change of 20 shops': changeOf(1200, { kind: 'shop', primary_account_id: '1200', deleted: false }, 1300),
  'the change of 20 memberships': changeOf(
    1300,
    { kind: 'member', recipient_kind: 'account', group: 'desk', member: true },
    700,
  ),
  'the look-up of 200 changed people': sentBy(
    (database) =>
      lookUpChanged(
        database,
        idsFrom(2000, 200).map((id) => ({ ...SNAPSHOT, id })),
        ['role:all'],
      ),
    2000,
    RECIPIENTS,
    'ix_directory_member_person',
  ),
  'the recording of 20 failures': sentBy(fail, 400, OUTCOMES),
  'the recording of whom 20 failures name': sentBy(
    (database) => fail(only('tb_skipped_recipient', database)),
    400,
    RECIPIENTS,
    'tb_skipped_recipient_pkey',
  ),
  "the dropping of erased tenants' events among 20 failures": sentBy(
    (database) => database.query(DROP_FAILED_OF_ERASED, [idsFrom(1500, 20).map((id) => `old-${id}`)]),
    100,
    OUTCOMES,
  ),
};

const PERSON = { recipient_kind: 'account', recipient_id: '3004' };
// A way that a selector does not take counts as a scan too, but touches no page.
const SELECTED = [
  'tb_notification_pkey',
  'uq_notification_event_recipient',
  'ix_notification_target',
  'ix_notification_tenant',
  'ix_notification_category',
];

/** One of the two statements of a selector that was published after every row. */
function select(step: 'remember' | 'apply', action, selector, maxPages: number, ...mayRead: string[]) {
  const attempt = { ...eventOf('selector').attempt, published: { at: Date.UTC(2100, 0), seq: 1 } };
  return {
    statement: statementsOf(action)[step],
    values: [toSelectorsJson([{ attempt, action, selector }])],
    maxPages,
    mayRead: [OUTCOMES, ...SELECTED, ...mayRead],
  };
}

const casesOfSelectors = {
  'the storing of a withdrawal': select('remember', 'withdrawal', { event_id: 'old-3000' }, 50, 'tb_withdrawal_pkey'),
  'the storing of a resolution': select(
    'remember',
    'resolution',
    { tenant: '300', ...PERSON },
    40,
    'tb_withdrawal_pkey',
  ),
  "the storing of a person's erasure": select('remember', 'erasure', PERSON, 60, ...DIRECTORY),
  "the storing of a tenant's erasure": select('remember', 'erasure', { tenant: '310' }, 40),
  'the withdrawal of an event': select('apply', 'withdrawal', { event_id: 'old-3000' }, 100),
  'the withdrawal of a target': select('apply', 'withdrawal', { type: 'a.b', target_id: '3001' }, 100),
  "the withdrawal of a person's rows of a tenant": select('apply', 'withdrawal', { tenant: '300', ...PERSON }, 100),
  "the resolution of a tenant's target": select(
    'apply',
    'resolution',
    { target_type: 'ticket', target_id: '3002', tenant: '300' },
    100,
  ),
  "the resolution of a person's target": select(
    'apply',
    'resolution',
    { type: 'a.b', target_id: '3004', ...PERSON },
    100,
  ),
  'the erasure of a person': select(
    'apply',
    'erasure',
    PERSON,
    150,
    ...DIRECTORY,
    'tb_preference_pkey',
    'tb_skipped_recipient_pkey',
    'ix_event_outcome_recipient',
  ),
  // No index has the tenants of stored events, so it reads them all. Here, every event is stored.
  'apart from stored events, the erasure of a tenant': select(
    'apply',
    'erasure',
    { tenant: '310' },
    3000,
    'ix_event_outcome_replayable',
  ),
};

const due = { dueBy: Infinity, limit: 10, inHand: [] };
const page = { limit: 10, after: 'account 5000' };
const outboxOf = (database) => ({ database, table: 'tb_outbox_event' });
const range = { after: 100, except: [101], rows: 10, bytes: 1e6 };
const receipts = { rowIds: '{1,2,3}', rowUids: `{${'0'.repeat(32)}}` };

const placed = idsFrom(4000, 200).map((id) => ({
  id,
  uid: hash('md5', id),
  seq: id,
  streamCreated: 'stream',
  arrivedAt: 1,
}));
const stream = { created: 'stream', state: { first_seq: 1, last_seq: SIZE } };

const cases = [
  // These come first, since a trigger keeps the plan that it made under the settings of the first statement to fire it.
  ...Object.entries({ ...casesOfChanges, ...casesOfSelectors }),
  ...(await casesOfBatch(5)),
  ...(await casesOfBatch(200)),
  ...Object.entries({
    'the finding of queues': sentBy(
      (database) => findDueQueues(database, Infinity),
      // It meets the rows that the postponing has rolled back. A scan would touch 800 pages.
      300,
      'ix_event_outcome_waiting',
      'ix_event_outcome_due',
    ),
    'the reading of a queue': sentBy((database) => readDue(database, 'type.0', due), 20, 'ix_event_outcome_waiting'),
    'the reading of retries': sentBy((database) => readDue(database, null, due), 20, 'ix_event_outcome_due'),
    'the count of a group': sentBy(
      (database) => countMembers(database, ['shop:7']),
      50,
      'tb_directory_member_pkey',
      ...PEOPLE,
    ),
    'the expansion of a group': sentBy(
      (database) => expandGroups(database, { keys: ['shop:7'], kinds: ['account'], leftOut: [], mutableType: 'a.b' }),
      50,
      'tb_directory_member_pkey',
      'tb_preference_pkey',
      ...PEOPLE,
    ),
    'a page of a role': sentBy((database) => listMembers(database, ['role:all'], page), 20, 'tb_directory_member_pkey'),
    'a page of everyone': sentBy(
      (database) => listMembers(database, ['everyone:account'], page),
      20,
      'tb_directory_member_pkey',
      'tb_directory_recipient_pkey',
    ),
    "the relay's read": sentBy(
      (database) => readRows(outboxOf(database), range),
      20,
      'tb_outbox_event_pkey',
      'ix_outbox_event_directory',
    ),
    "the relay's delete": sentBy((database) => deleteRows(outboxOf(database), receipts), 20, 'tb_outbox_event_pkey'),
    "the relay's marking of 200 rows": sentBy(
      (database) => markPublished(outboxOf(database), placed),
      3500,
      'tb_outbox_event_pkey',
    ),
    "the relay's requeuing": having(
      { returns: [{ gone: 0, passed: 5 }] },
      sentBy(
        (database) => requeueLost(outboxOf(database), stream, { writtenSeq: 5, anyStream: false }),
        130,
        'ix_outbox_event_stream_seq',
        'tb_outbox_event_pkey',
      ),
    ),
    'the reading of receipts': sentBy((database) => readReceipts(database, 'outbox'), 20, 'tb_outbox_receipt_pkey'),
    'the deleting of receipts': sentBy(
      (database) => deleteReceipts(database, 'outbox', idsFrom(1, RECEIPT_LIMIT)),
      220,
      'tb_outbox_receipt_pkey',
    ),
  }),
];

testPlans({
  tables: [
    'tb_notification',
    'tb_event_outcome',
    'tb_withdrawal',
    'tb_directory_recipient',
    'tb_directory_shop',
    'tb_directory_member',
    'tb_preference',
    'tb_outbox_event',
    'tb_outbox_receipt',
    'tb_skipped_recipient',
  ],
  insert,
  size: SIZE,
  cases: Object.fromEntries(await Promise.all(cases.map(async ([name, sent]) => [name, await sent]))),
});

// The statements above take the erased tenants to be few. This one is sent for every batch that has a tenant.
const drafts = idsFrom(1, 5).map((tenant) => ({ ...eventOf('any').draft, tenant }));
const lookUpErased = (database) => readDirectory(only('tb_erased_tenant', database), drafts);

testPlans({
  tables: ['tb_erased_tenant'],
  insert: (first, last) => `INSERT INTO tb_erased_tenant (tenant) SELECT generate_series(${first}, ${last})`,
  size: SIZE,
  cases: { 'the look-up of 5 erased tenants': await sentBy(lookUpErased, 25, 'tb_erased_tenant_pkey') },
});
