import { prepared, type Queryable } from '../../../shared/postgres/client/database.js';
import { selectorsOfEvent, selectsPerson, storedSelectors } from '../../../shared/postgres/selectors.js';
import { SEPARATOR, sql } from '../../../shared/postgres/sql.js';
import type { AddressedEvent } from '../attempt.js';
import { deadlineFor } from '../lease.js';
import { GIVEN_COLUMNS, parameter, toParameters } from './notification-parameters.js';
import { FINISH_RETRY, type Finished, finishedIn, WAS_RECORDED } from './outcome.js';

/** A parameter's item for each event. */
const each = (name: string): string => `unnest(${parameter(name)})`;

const READ_AS_GIVEN = [
  'event_id',
  'digest',
  'type',
  'attempts',
  'published_seq',
  ...GIVEN_COLUMNS,
  'audited',
  'extras',
];

const KEPT_UNLESS_DELIVERED = [
  'subject',
  "decode(payload, 'base64')",
  'ref_type',
  'coalesce(ref_id, ref_key)',
  'tenant',
].map((value) => `CASE WHEN outcome <> 'delivered' THEN ${value} END`);

const WHEN_WITHDRAWN = "CASE WHEN 'withdrawal' = ANY (actions) THEN now() END";
const IS_RESOLVED = "'resolution' = ANY (actions)";

/** A repeat of an event that is being retried has the place of the first. */
const PLACE_OF_EVENT = `coalesce((
      SELECT (published_at, published_seq) FROM tb_event_outcome
      WHERE event_id = event.event_id AND digest = event.digest AND published_at IS NOT NULL
    ), (event.published_at, event.published_seq))`;

/** What each column of a new row gets. A given column is stored as it is, unless it is named again here. */
const ROW: Record<string, string> = {
  event_id: 'event_id',
  recipient_kind: "coalesce(kind, 'account')",
  recipient_id: 'id',
  type: 'type',
  ...Object.fromEntries(GIVEN_COLUMNS.map((name) => [name, name])),
  title: "coalesce(translations -> variant ->> 'title', title)",
  body: "coalesce(translations -> variant ->> 'body', body)",
  expires_at: `least(expires_at, ${WHEN_WITHDRAWN})`,
  // The tenant seeds the hash, so a thread never spans tenants.
  thread: "hashtextextended(type || ' ' || thread, coalesce(hashtextextended(tenant, 0), 0))",
  is_read: `(is_muted OR ${IS_RESOLVED}) IS TRUE`,
  read_at: `CASE WHEN is_muted OR ${IS_RESOLVED} THEN now() END`,
  muted: 'nullif(is_muted, false)',
  withdrawn_at: WHEN_WITHDRAWN,
  resolved_at: `CASE WHEN ${IS_RESOLVED} THEN clock_timestamp() END`,
};
const ROW_VALUES = Object.entries(ROW).map(([name, value]) => (value === name ? name : `${value} AS ${name}`));

/**
 * Writes a batch. One statement is one transaction: an event's outcome, rows and audit records exist together or not at
 * all, and a writer that freezes holds no lock. An event with an outcome, `known`, is written only if `isUnfinished`.
 */
const write = (isUnfinished: string): string => sql`
  WITH given AS (
    SELECT generate_series(0, cardinality(${parameter('event_id')}) - 1) AS n,
      to_timestamp(${each('published_at')} / 1000) AS published_at,
      string_to_array(${each('ids')}, ${SEPARATOR.sql}) AS ids,
      ${READ_AS_GIVEN.map((name) => `${each(name)} AS ${name}`).join(',\n')}
  ), expanded AS (
    SELECT given.*, extra.*,
      -- Large groups are expanded here, so that their size costs the writer no memory.
      CASE WHEN group_keys IS NOT NULL THEN belfry_recipients(group_keys, group_kinds, left_out, mutable_type) END AS members,
      -- Null unless the event id has come before. Only the index on event_id has this order, so even a plan that is
      -- made for an empty table uses it. With "=" the planner would drop the order.
      CASE WHEN written_after IS NULL THEN (
        SELECT true FROM tb_notification WHERE event_id BETWEEN given.event_id AND given.event_id ORDER BY event_id LIMIT 1
      ) ELSE (
        -- The event's own earlier parts do not count.
        SELECT recipient_kind || ' ' || recipient_id > written_after OR NULL
        FROM tb_notification WHERE event_id BETWEEN given.event_id AND given.event_id
        ORDER BY event_id DESC, recipient_kind DESC, recipient_id DESC LIMIT 1
      ) END AS has_rows
    FROM given, jsonb_to_record(extras) AS extra (
      subject text, payload text, reason text, is_cancelled boolean, translations jsonb,
      earlier_rows int, written_after text, written_up_to text, kinds text[], variants text[], muted boolean[],
      group_keys text[], group_kinds text[], left_out text[], mutable_type text,
      skipped jsonb, inactive int, empty_roles text[], empty_groups text[]
    )
    -- Makes each of these be worked out once.
    OFFSET 0
  ), event AS MATERIALIZED (
    SELECT *,
      CASE WHEN written_up_to IS NOT NULL THEN 'waiting' WHEN recipients > 0 THEN 'delivered'
        WHEN is_cancelled THEN 'cancelled' ELSE 'no_recipient' END AS outcome,
      CASE WHEN has_rows THEN (
        SELECT nullif(count(*), 0) FROM tb_notification
        WHERE event_id = expanded.event_id AND ((recipient_kind, recipient_id) IN (
          SELECT coalesce(kind, 'account') COLLATE "C", id COLLATE "C" FROM unnest(kinds, ids) AS listed (kind, id)
          UNION ALL SELECT kind, id FROM unnest(members))) IS TRUE
      ) END AS left_alone
    FROM expanded,
      LATERAL (SELECT coalesce(earlier_rows, 0) + cardinality(ids) + coalesce(cardinality(members), 0)) AS total (recipients)
    -- The lock that selectors wait for is taken before any row is locked. In "expanded" it would make a copy of each event.
    WHERE (SELECT belfry_begin_write())
  ), recorded AS (
    INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts, published_at, published_seq,
      recipients, skipped, left_alone, empty_roles, empty_groups, reason, subject, payload, target_type, target_id,
      tenant, written_up_to)
    SELECT event_id, digest, type, outcome, attempts,
      published_at, published_seq, recipients, coalesce(inactive, 0), left_alone, empty_roles, empty_groups, reason,
      -- Any other event than a delivered one keeps what is needed to find it, and to go on with it.
      ${KEPT_UNLESS_DELIVERED.join(',\n')},
      written_up_to
    FROM event
    -- Outcomes are locked in key order, so two writers with the same events take turns instead of deadlocking.
    ORDER BY event_id COLLATE "C", digest
    ON CONFLICT (event_id, digest) DO UPDATE
      SET ${FINISH_RETRY}, recipients = excluded.recipients, skipped = excluded.skipped,
        written_up_to = excluded.written_up_to, only_recipient = NULL,
        left_alone = nullif(coalesce(known.left_alone, 0) + coalesce(excluded.left_alone, 0), 0),
        empty_roles = excluded.empty_roles, empty_groups = excluded.empty_groups,
        target_type = excluded.target_type, target_id = excluded.target_id, tenant = excluded.tenant
      -- An event that has finished is not returned, which makes its repeat change nothing.
      WHERE ${isUnfinished}
    RETURNING event_id, digest, published_at
  ), ${storedSelectors("(SELECT min(coalesce(published_at, '-infinity')) FROM recorded)")}, fresh AS (
    -- With the withdrawals and resolutions that came first.
    SELECT *, ${selectorsOfEvent(PLACE_OF_EVENT)} AS selectors
    FROM event WHERE ${WAS_RECORDED}
  ), written AS (
    -- Rows are inserted in the order of publishing, so their ids follow it.
    INSERT INTO tb_notification (
      ${Object.keys(ROW).join(', ')}
    )
    SELECT
      ${ROW_VALUES.join(',\n')}
    FROM fresh, LATERAL (
      SELECT *, CASE WHEN selectors IS NOT NULL THEN ARRAY(
        SELECT action FROM unnest(selectors) AS selector
        WHERE ${selectsPerson("coalesce(kind, 'account')", 'id')}
      ) END AS actions
      FROM (
        -- A list that was left out reads as nulls.
        SELECT unnest(kinds), unnest(ids), unnest(variants), unnest(muted)
        UNION ALL
        SELECT * FROM unnest(members) WHERE members IS NOT NULL
      ) AS person (kind, id, variant, is_muted)
      OFFSET 0
    ) AS recipient
    -- Whoever has a row from another content of the event id keeps it. ON CONFLICT would cost each row a tenth more.
    WHERE has_rows IS NULL OR NOT EXISTS (
      SELECT FROM tb_notification WHERE (event_id, recipient_kind, recipient_id)
        = (fresh.event_id, coalesce(recipient.kind, 'account'), recipient.id) OFFSET 0)
  ), traced AS (
    INSERT INTO tb_skipped_recipient (recipient_kind, recipient_id, event_id, reason)
    SELECT kind, id, event_id, person.reason
    FROM fresh, jsonb_to_recordset(skipped) AS person (kind text, id text, reason text)
    WHERE skipped IS NOT NULL
    ON CONFLICT (recipient_kind, recipient_id, event_id) DO UPDATE SET reason = excluded.reason
  ), audit AS (
    INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
    SELECT CASE outcome WHEN 'delivered' THEN 'system.alert' ELSE 'event.no_recipient' END, event_id, type,
      'notification-writer',
      jsonb_build_object('recipients', recipients, 'skipped', coalesce(inactive, 0), 'empty_roles', empty_roles,
        'empty_groups', empty_groups)
    FROM fresh WHERE outcome = 'no_recipient' OR outcome = 'delivered' AND (audited OR severity = 'critical')
    UNION ALL
    SELECT 'event.recipients_left_alone', event_id, type, 'notification-writer',
      jsonb_build_object('digest', digest, 'left_alone', left_alone)
    FROM fresh WHERE left_alone > 0
  )
  SELECT json_agg(n) FILTER (WHERE outcome = 'delivered') AS delivered,
    json_agg(n) FILTER (WHERE outcome = 'no_recipient') AS no_recipient,
    json_agg(n) FILTER (WHERE outcome = 'cancelled') AS cancelled
  FROM fresh`;

/** The write of events from the stream, and of retries. It leaves alone one that waits, whose repeat it may have. */
export const WRITE_NOTIFICATIONS = write("known.outcome = 'retrying'");

/** The write of events that have waited. It leaves out a part that a replaced writer has written since they were read. */
const WRITE_WAITING = write(sql`
  known.outcome = 'waiting' AND (known.event_id, coalesce(known.written_up_to, '')) IN (
    SELECT event_id, coalesce(written_after, '') FROM event)`);

// Planning would add 5 ms to each batch, and finds nothing better for a large one.
const writeUsual = prepared(WRITE_NOTIFICATIONS, { fixedPlan: true });
const writeWaiting = prepared(WRITE_WAITING, { fixedPlan: true });

/** Writes the outcome and the rows of each event that has no outcome yet. No event id may occur twice. */
export function writeNotifications(database: Queryable, events: AddressedEvent[]): Promise<Finished> {
  const rows = events.reduce((sum, event) => sum + event.recipients.size, 0);
  const statement = events[0]?.attempt.from === 'waiting' ? writeWaiting : writeUsual;
  return database.query<Finished>(statement, toParameters(events), deadlineFor(rows)).then(finishedIn);
}
