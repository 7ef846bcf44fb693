// The plans of the statements that the relay and the writer send for every batch.
import { screen, withoutOutcome } from '../../services/notification-writer/sql/outcome.js';
import { postpone } from '../../services/notification-writer/sql/postpone.js';
import { findDueQueues, readDue } from '../../services/notification-writer/sql/take-due.js';
import { writeNotifications } from '../../services/notification-writer/sql/write-notifications.js';
import { readRows } from '../../services/outbox-relay/sql/read-rows.js';
import { deleteRows } from '../../services/outbox-relay/sql/receipts.js';
import { findRecipients } from '../../shared/audience/recipients.js';
import { expandGroups } from '../../shared/audience/sql/expand-groups.js';
import { countMembers, listMembers } from '../../shared/audience/sql/look-up-groups.js';
import { lookUpPeople } from '../../shared/audience/sql/look-up-people.js';
import { lookUpSelected } from '../../shared/audience/sql/look-up-selected.js';
import { buildCatalog } from '../../shared/catalog/catalog.js';
import { createInterpreter } from '../../shared/catalog/interpret.js';
import { readMessage } from '../../shared/contract/message.js';
import { refund } from '../support/events.js';
import { testPlans } from './plans.js';

const SIZE = 20_000;

// A third of the events wait, a third are retried, and the others are dead letters.
const insert = (first: number, last: number) => `
  CREATE TEMPORARY VIEW numbers AS SELECT n FROM generate_series(${first}, ${last}) AS n;
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body)
  SELECT 'old-' || n, 'account', n, 'system', 'a.b', 'info', '', '' FROM numbers;
  INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, payload, due_at, published_seq)
  SELECT 'old-' || n, gen_random_uuid(), 'type.' || n % 2, ('{waiting,retrying,dead_letter}'::text[])[n % 3 + 1], 0,
    repeat('x', 200)::bytea, '2020-01-01', n FROM numbers;
  INSERT INTO tb_withdrawal (subject, published_at, published_seq) SELECT 'event old-' || n, now(), n FROM numbers;
  INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles, locale)
  SELECT 'account', n, 1, true, false, '{all}', 'de' FROM numbers;
  INSERT INTO tb_directory_shop (id, version, primary_account_id) SELECT n, 1, n FROM numbers;
  INSERT INTO tb_preference SELECT n, 'account', '{a.b}' FROM numbers;
  INSERT INTO tb_outbox_event (event_id, type, data) SELECT n, 'a.b', repeat('x', 200) FROM numbers;
  DROP VIEW numbers`;

/** The statement that a function sends, and what it may read. */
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

const due = { dueBy: Infinity, limit: 10, inHand: [] };
const page = { limit: 10, after: 'account 5000' };
const outboxOf = (database) => ({ database, table: 'tb_outbox_event' });
const range = { after: 100, except: [101], rows: 10, bytes: 1e6 };
const receipts = { rowIds: '{1,2,3}', rowUids: `{${'0'.repeat(32)}}` };

const cases = [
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
  ],
  insert,
  size: SIZE,
  cases: Object.fromEntries(await Promise.all(cases.map(async ([name, sent]) => [name, await sent]))),
});
