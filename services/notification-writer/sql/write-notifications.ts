import type { Queryable } from '../../../shared/postgres/client/database.js';
import { planBySize } from '../../../shared/postgres/client/plan-by-size.js';
import { anchorsOf, selectsEvent, selectsPerson, valuesOf } from '../../../shared/postgres/selectors.js';
import { sql } from '../../../shared/postgres/sql.js';
import type { AddressedEvent } from '../attempt.js';
import { deadlineFor } from '../lease.js';
import { GIVEN_COLUMNS, parameter, toParameters } from './notification-parameters.js';
import { FINISH_RETRY, type Finished, WAS_RECORDED } from './outcome.js';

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
 * all, and a writer that freezes holds no lock.
 */
export const WRITE_NOTIFICATIONS = sql`
  WITH given AS (
    SELECT generate_series(0, cardinality(${parameter('event_id')}) - 1) AS n,
      to_timestamp(${each('published_at')} / 1000) AS published_at,
      string_to_array(${each('ids')}, chr(127)) AS ids,
      ${READ_AS_GIVEN.map((name) => `${each(name)} AS ${name}`).join(',\n')}
  ), expanded AS (
    SELECT given.*, extra.*,
      -- Large groups are expanded here, so that their size costs the writer no memory.
      CASE WHEN group_keys IS NOT NULL THEN belfry_recipients(group_keys, group_kinds, left_out, mutable_type) END AS members,
      -- Null unless the event id has come before. Only the index on event_id has this order, so even a plan that is
      -- made for an empty table uses it. With "=" the planner would drop the order.
      (SELECT true FROM tb_notification WHERE event_id BETWEEN given.event_id AND given.event_id
       ORDER BY event_id LIMIT 1) AS has_rows
    FROM given, jsonb_to_record(extras) AS extra (
      subject text, payload text, reason text, translations jsonb, kinds text[], variants text[], muted boolean[],
      group_keys text[], group_kinds text[], left_out text[], mutable_type text,
      skipped jsonb, inactive int, empty_roles text[], empty_groups text[]
    )
    -- The lock that selectors wait for is taken before any row is locked.
    WHERE (SELECT belfry_begin_write())
    -- Makes each of these be worked out once.
    OFFSET 0
  ), event AS MATERIALIZED (
    SELECT *, cardinality(ids) + coalesce(cardinality(members), 0) AS recipients,
      CASE WHEN has_rows THEN (
        SELECT nullif(count(*), 0) FROM tb_notification
        WHERE event_id = expanded.event_id AND ((recipient_kind, recipient_id) IN (
          SELECT coalesce(kind, 'account') COLLATE "C", id COLLATE "C" FROM unnest(kinds, ids) AS listed (kind, id)
          UNION ALL SELECT kind, id FROM unnest(members))) IS TRUE
      ) END AS left_alone
    FROM expanded
  ), recorded AS (
    INSERT INTO tb_event_outcome AS known (event_id, digest, type, outcome, attempts, published_at, published_seq,
      recipients, skipped, left_alone, empty_roles, empty_groups, reason, subject, payload, target_type, target_id,
      tenant)
    SELECT event_id, digest, type, CASE WHEN recipients > 0 THEN 'delivered' ELSE 'no_recipient' END, attempts,
      published_at, published_seq, recipients, coalesce(inactive, 0), left_alone, empty_roles, empty_groups, reason,
      -- An event that reached nobody keeps what is needed to find it and to replay it.
      CASE WHEN recipients = 0 THEN subject END, CASE WHEN recipients = 0 THEN decode(payload, 'base64') END,
      CASE WHEN recipients = 0 THEN ref_type END, CASE WHEN recipients = 0 THEN coalesce(ref_id, ref_key) END,
      CASE WHEN recipients = 0 THEN tenant END
    FROM event
    -- Outcomes are locked in key order, so two writers with the same events take turns instead of deadlocking.
    ORDER BY event_id COLLATE "C", digest
    ON CONFLICT (event_id, digest) DO UPDATE
      SET ${FINISH_RETRY}, recipients = excluded.recipients, skipped = excluded.skipped,
        left_alone = excluded.left_alone, empty_roles = excluded.empty_roles, empty_groups = excluded.empty_groups,
        target_type = excluded.target_type, target_id = excluded.target_id, tenant = excluded.tenant
      -- An event that has finished is not returned, which makes its repeat change nothing.
      WHERE known.outcome = 'retrying'
    RETURNING event_id, digest, published_at
  ), stored AS MATERIALIZED (
    SELECT belfry_selectors(ARRAY(SELECT unnest(ARRAY[
      ${anchorsOf(valuesOf('event'))}
    ]) FROM event), (SELECT min(coalesce(published_at, '-infinity')) FROM recorded)) AS by_anchor
  ), fresh AS (
    -- The withdrawals and resolutions that came first, and select some or all of the event's rows. Usually null.
    SELECT *, CASE WHEN (SELECT by_anchor IS NOT NULL FROM stored) THEN (
      SELECT array_agg(selector) FROM unnest(ARRAY[
        ${anchorsOf(valuesOf('event'))}
      ]) AS anchor, jsonb_populate_recordset(NULL::tb_withdrawal, (SELECT by_anchor -> anchor FROM stored)) AS selector
      WHERE ${selectsEvent(valuesOf('event'), PLACE_OF_EVENT)}
    ) END AS selectors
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
    SELECT CASE WHEN recipients = 0 THEN 'event.no_recipient' ELSE 'system.alert' END, event_id, type, 'notification-writer',
      jsonb_build_object('recipients', recipients, 'skipped', coalesce(inactive, 0), 'empty_roles', empty_roles,
        'empty_groups', empty_groups)
    FROM fresh WHERE recipients = 0 OR audited OR severity = 'critical'
    UNION ALL
    SELECT 'event.recipients_left_alone', event_id, type, 'notification-writer',
      jsonb_build_object('digest', digest, 'left_alone', left_alone)
    FROM fresh WHERE left_alone > 0
  )
  SELECT coalesce(json_agg(n) FILTER (WHERE recipients > 0), '[]') AS delivered,
    coalesce(json_agg(n) FILTER (WHERE recipients = 0), '[]') AS no_recipient
  FROM fresh`;

const statementFor = planBySize(WRITE_NOTIFICATIONS);

/** Writes the outcome and the rows of each event that has no outcome yet. No event id may occur twice. */
export async function writeNotifications(database: Queryable, events: AddressedEvent[]): Promise<Finished> {
  const rows = events.reduce((sum, event) => sum + event.recipients.size, 0);
  const [finished] = await database.query<Finished>(
    statementFor(events.length),
    toParameters(events),
    deadlineFor(rows),
  );
  return finished as Finished;
}
