import { unexpiredAt } from '../../shared/audience/shown.js';
import { NO_RECIPIENT_REPLAY_DAYS } from '../../shared/contract/constants.js';
import { anchorIn } from '../../shared/postgres/selectors.js';
import type { Retention } from './retention.js';

/** An SQL condition, and the values that it binds from `$1` on. */
interface Condition {
  sql: string;
  values?: unknown[];
}

/** One kind of row that the janitor deletes or trims. */
export interface Chore {
  /** Its names in reports, in `tb_janitor_run` and in the metric. They are reported even if nothing is due. */
  names: string[];
  /** SQL for the name under which a row is counted. Without it, that is the first of `names`. */
  nameOfRow?: string;
  table: string;
  /** Which rows are due. */
  due: Condition;
  /** For a dry run, if earlier chores of the pass would make more rows due. */
  dueAfterEarlierChores?: Condition;
  /** A query for the addresses to change, if others must go before the due rows that were `found`. */
  inOrder?: string;
  /** The SQL function that trims the rows at some addresses, and gives a row for each. Without it they are deleted. */
  trim?: string;
}

/** SQL: the moment so many days ago, whatever the session's time zone does with its clocks. */
function daysAgo(days: number): string {
  return `now() - interval '${days * 24} hours'`;
}

// A cursor finds a thread's place by the newest row that it had on the first page. So that row must not go while an
// older one stays: a thread is deleted oldest first, and a row that was shown until lately counts as shown still.
const HOLDS_A_PLACE = `
  thread IS NOT NULL AND expires_at > ${daysAgo(1)} AND EXISTS (
    SELECT FROM tb_notification own
    WHERE (own.recipient_kind, own.recipient_id, own.category, own.thread)
        = (tb_notification.recipient_kind, tb_notification.recipient_id, tb_notification.category, tb_notification.thread)
      AND own.created_at <= tb_notification.created_at AND ${unexpiredAt('now()')} OFFSET 0)`;

// The first comparison follows from the second. It is cheaper, and rules out most rows.
const DUE_NOTIFICATION = `
  created_at < (SELECT now() - $5::int * interval '24 hours')
  AND created_at < now() - interval '24 hours' * coalesce(
    (CASE WHEN expires_at <= now() AND NOT (${HOLDS_A_PLACE}) THEN $2::int[] ELSE $3::int[] END)
      [array_position($1::text[], category)], $4)`;

const THREADS_OLDEST_FIRST = `
  SELECT ctid FROM found WHERE thread IS NULL
  UNION ALL
  SELECT oldest.ctid FROM (
    SELECT recipient_kind, recipient_id, category, max(created_at) FROM found WHERE thread IS NOT NULL GROUP BY 1, 2, 3
  ) AS inbox (kind, recipient, name, up_to), LATERAL (
    -- A row that somebody else has locked holds back the newer ones of its thread.
    SELECT ctid, bool_and(EXISTS (
      SELECT FROM tb_notification own WHERE own.ctid = tb_notification.ctid FOR UPDATE SKIP LOCKED
    )) OVER (PARTITION BY thread ORDER BY created_at, id ROWS UNBOUNDED PRECEDING) AS is_free
    FROM tb_notification
    WHERE (recipient_kind, recipient_id, category) = (kind, recipient, name) AND created_at <= up_to
      AND thread IS NOT NULL AND ${DUE_NOTIFICATION}
  ) AS oldest
  WHERE is_free`;

/** Notifications past their category's retention, read or not. One walk over the table serves every category. */
function notifications({ categories, daysIfUnknown }: Retention): Chore {
  const names = categories.map((category) => category.name);
  const daysIfExpired = categories.map((category) => category.daysIfExpired);
  const daysIfShown = categories.map((category) => category.daysIfShown);
  const shortest = Math.min(...daysIfExpired, daysIfUnknown);
  return {
    names: names.map((name) => `${name}_notifications`),
    nameOfRow: "category || '_notifications'",
    table: 'tb_notification',
    due: { sql: DUE_NOTIFICATION, values: [names, daysIfExpired, daysIfShown, daysIfUnknown, shortest] },
    inOrder: THREADS_OLDEST_FIRST,
  };
}

/** How long the record of an event is kept at least. */
const OUTCOME_KEPT_DAYS = 365;

/**
 * SQL: what was recorded before this time is old, and its event has left the stream. `least` ignores a null, which is
 * what there is until a relay has seen the stream.
 */
const OUTCOME_CUTOFF = `least(
  ${daysAgo(OUTCOME_KEPT_DAYS)}, (SELECT stream_oldest_at FROM tb_outbox_relay ORDER BY heartbeat_at DESC LIMIT 1))`;

// OFFSET 0 keeps this one index probe for each outcome, and never a join with the whole table.
const dueOutcomeUnless = (keptNotification: string): string => `
  recorded_at < (SELECT ${OUTCOME_CUTOFF}) AND outcome IN ('delivered', 'no_recipient', 'cancelled', 'discarded')
  AND NOT EXISTS (
    SELECT FROM tb_notification WHERE event_id = tb_event_outcome.event_id AND ${keptNotification} OFFSET 0)`;

/**
 * Outcomes of finished events. An outcome is what makes a redelivery a no-op, so it stays while the stream may still
 * hold its event, and while any of its notifications exists.
 */
function outcomes(dueNotification: Condition): Chore {
  return {
    names: ['outcomes'],
    table: 'tb_event_outcome',
    due: { sql: dueOutcomeUnless('true') },
    dueAfterEarlierChores: { sql: dueOutcomeUnless(`NOT (${dueNotification.sql})`), values: dueNotification.values },
  };
}

const ANCHOR = anchorIn('tb_withdrawal.subject');

// An anchor is 'event EVENT_ID', 'target TYPE TARGET_ID', 'target * TARGET_ID' or 'tenant TENANT'.
const DUE_WITHDRAWAL = `
  -- Nothing that was published before it is still in the stream, or waits in an outbox.
  recorded_at < (SELECT least(${OUTCOME_CUTOFF}, min(oldest_at)) FROM tb_outbox_relay)
  -- The event that it names is forgotten, so it can be neither retried, replayed nor traced.
  AND NOT EXISTS (
    SELECT FROM tb_event_outcome
    WHERE starts_with(${ANCHOR}, 'event ') AND event_id = substr(${ANCHOR}, length('event ') + 1)
    OFFSET 0)
  -- No earlier event of a type that it may select waits, or can be replayed. Its target and tenant may not be known.
  AND NOT EXISTS (
    SELECT FROM (
      SELECT type, min(coalesce(published_at, '-infinity')) AS published_at
      -- The order, and a limit that the planner cannot see, make it read only the index of stored events.
      FROM (SELECT * FROM tb_event_outcome WHERE payload IS NOT NULL ORDER BY outcome, recorded_at LIMIT (SELECT null::int)) stored
      GROUP BY type
    ) earliest
    WHERE earliest.published_at <= tb_withdrawal.published_at AND (starts_with(${ANCHOR}, 'tenant ')
      OR starts_with(${ANCHOR}, 'target ') AND split_part(${ANCHOR}, ' ', 2) IN (earliest.type, '*')))`;

/** Withdrawals and resolutions that have nothing left to select. Rows that exist keep the effect in their own columns. */
const WITHDRAWALS: Chore = { names: ['withdrawals'], table: 'tb_withdrawal', due: { sql: DUE_WITHDRAWAL } };

/** The raw bytes of events that reached nobody and can no longer be replayed. Their outcome stays. */
const PAYLOADS: Chore = {
  names: ['no_recipient_payloads'],
  table: 'tb_event_outcome',
  due: {
    sql: `outcome = 'no_recipient' AND payload IS NOT NULL AND recorded_at < ${daysAgo(NO_RECIPIENT_REPLAY_DAYS)}`,
  },
  trim: 'belfry_drop_payloads',
};

const RECEIPT_KEPT_DAYS = 7;

/** Receipts that no relay collected. A relay that comes back publishes those rows again, and gets new receipts. */
const RECEIPTS: Chore = {
  names: ['receipts'],
  table: 'tb_outbox_receipt',
  due: { sql: `created_at < ${daysAgo(RECEIPT_KEPT_DAYS)}` },
};

/** The record of who was skipped. Only traces read it, so it goes no later than the event's outcome. */
const SKIPPED_RECIPIENTS: Chore = {
  names: ['skipped_recipients'],
  table: 'tb_skipped_recipient',
  due: { sql: `created_at < ${daysAgo(OUTCOME_KEPT_DAYS)}` },
};

/** Audit events older than `AUDIT_RETENTION_DAYS`. */
function auditEvents(keptDays: number): Chore {
  return { names: ['audit_events'], table: 'tb_audit_event', due: { sql: `created_at < ${daysAgo(keptDays)}` } };
}

/** Every chore, in the order in which a pass does them. */
export function listChores(retention: Retention, auditDays: number | undefined): Chore[] {
  const oldNotifications = notifications(retention);
  return [
    oldNotifications,
    // Withdrawals wait for payloads and outcomes. Going first, they follow a pass later, and a dry run counts them right.
    WITHDRAWALS,
    PAYLOADS,
    // Outcomes wait for their notifications.
    outcomes(oldNotifications.due),
    RECEIPTS,
    SKIPPED_RECIPIENTS,
    ...(auditDays === undefined ? [] : [auditEvents(auditDays)]),
  ];
}
