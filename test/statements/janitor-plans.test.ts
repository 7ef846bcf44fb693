// The plans of the janitor's batches.
import { expect } from 'vitest';
import { listChores } from '../../services/janitor/chores.js';
import { sweep } from '../../services/janitor/sweep.js';
import { testPlans } from './plans.js';

// Every row is two years old. A notification expired an hour ago and is in a thread, so it takes a probe of its inbox.
// Every other outcome still has its notification, and every other withdrawal its outcome. One outcome in 50 has a payload.
const insert = (first: number, last: number) => `
  CREATE TEMPORARY VIEW numbers AS SELECT n, now() - interval '2 years' AS old FROM generate_series(${first}, ${last}) AS n;
  INSERT INTO tb_notification
    (event_id, recipient_kind, recipient_id, category, type, severity, title, body, thread, created_at, expires_at)
  SELECT 'old-' || n * 2, 'account', n, 'system', 'a.b', 'info', '', '', 1, old, now() - interval '1 hour' FROM numbers;
  INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, payload, recorded_at)
  SELECT 'old-' || n, gen_random_uuid(), 'a.b', CASE n % 50 WHEN 1 THEN 'no_recipient' ELSE 'delivered' END, 1,
    CASE n % 50 WHEN 1 THEN 'x'::bytea END, old FROM numbers;
  INSERT INTO tb_withdrawal (subject, published_at, published_seq, recorded_at)
  SELECT CASE n % 2 WHEN 0 THEN 'event old-' ELSE 'event gone-' END || n, old, n, old FROM numbers;
  INSERT INTO tb_outbox_receipt (outbox_id, row_ids, row_uids, created_at) SELECT 'outbox', n, md5(n::text), old FROM numbers;
  INSERT INTO tb_skipped_recipient (recipient_kind, recipient_id, event_id, reason, created_at)
  SELECT 'account', n, 'old-' || n, 'failed', old FROM numbers;
  INSERT INTO tb_audit_event (action, event_id, actor, created_at) SELECT 'a.b', 'old-' || n, 'test', old FROM numbers;
  DROP VIEW numbers`;

/** A real batch would span the whole of tables this small. One page is to them what a batch is to a large one. */
const RANGE = ['(0,0)', '(1,0)'];

// Most of the pages are those of the 40 to 120 rows that are locked and deleted. A scan is found by its name.
const BOUNDS = {
  system_notifications: { maxPages: 1300, mayRead: ['ix_notification_category'] },
  withdrawals: {
    maxPages: 700,
    mayRead: ['tb_event_outcome_pkey', 'ix_event_outcome_replayable', 'ix_withdrawal_anchor'],
  },
  no_recipient_payloads: { maxPages: 50, mayRead: [] },
  outcomes: { maxPages: 480, mayRead: ['uq_notification_event_recipient'] },
  receipts: { maxPages: 420, mayRead: [] },
  skipped_recipients: { maxPages: 560, mayRead: [] },
  audit_events: { maxPages: 560, mayRead: [] },
};

/** The batch that a sweep sends, after it has asked for the table's size. */
async function caseOf(chore) {
  const [name] = chore.names;
  if (!BOUNDS[name]) throw new Error(`The chore ${name} has no bounds.`);
  let sent: { statement: string; values: unknown[] };
  async function query(statement, values) {
    sent = { statement, values: [...values.slice(0, -2), ...RANGE] };
    return [{ pages: 1, rows: 0 }];
  }
  await sweep(query, chore, new AbortController().signal).next();
  return [`a batch of ${name}`, { ...sent, ...BOUNDS[name], returns: [{ name, rows: expect.any(Number) }] }];
}

const retention = { categories: [{ name: 'system', daysIfExpired: 30, daysIfShown: 3650 }], daysIfUnknown: 3650 };
const chores = listChores(retention, 30);

testPlans({
  tables: [...new Set(chores.map(({ table }) => table))],
  insert,
  size: 10_000,
  cases: Object.fromEntries(await Promise.all(chores.map(caseOf))),
});
