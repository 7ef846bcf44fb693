import type { Action } from '../../../shared/catalog/selector.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import { anchorsOf, selectsEvent, selectsPerson, valuesOf } from '../../../shared/postgres/selectors.js';
import { SEPARATOR, sql } from '../../../shared/postgres/sql.js';
import type { SelectionEvent } from '../attempt.js';
import { deadlineFor } from '../lease.js';
import { EFFECTS, type Effect } from './effects.js';
import { type Finished, finishedIn, outcomeFields, recordDelivered, WAS_RECORDED } from './outcome.js';

/** The batch's selectors, of the events that are unfinished. So a repeat neither selects more nor undoes a "forget". */
const UNFINISHED = sql`
  SELECT n, event_id, digest, type, attempts, action, selector.*,
    -- A repeat of an event that is being retried has the place of the first.
    coalesce(known.published_at, to_timestamp(published_ms / 1000)) AS published_at,
    coalesce(known.published_seq, given.published_seq) AS published_seq
  FROM json_to_recordset($1) AS given (
    n int, event_id text, digest uuid, type text, attempts int, published_ms float, published_seq bigint,
    action text, fields json
  ) CROSS JOIN json_to_record(fields) AS selector (
    of_event text COLLATE "C", of_type text COLLATE "C", target_type text COLLATE "C", target_id text COLLATE "C",
    tenant text COLLATE "C", recipient_kind text COLLATE "C", recipient_id text COLLATE "C", of_events text[]
  ) LEFT JOIN LATERAL (
    SELECT outcome, published_at, published_seq FROM tb_event_outcome
    WHERE event_id = given.event_id AND digest = given.digest OFFSET 0
  ) AS known ON true
  WHERE outcome IS NULL OR outcome = 'retrying'`;

/** A selector for each event that is listed. Of those that differ only in their time, the latest selects all that the others do. */
const latestOf = (selectors: string): string => sql`
  SELECT DISTINCT ON (subject) *,
    concat(
      coalesce(${anchorsOf({ event_id: 'of_event', type: 'of_type', target_id: 'target_id', tenant: 'tenant' })}),
      -- A withdrawal that nothing narrows has the subject under which release 0.2.0 stores it and looks for it.
      CASE WHEN action <> 'withdrawal' OR num_nonnulls(target_type, tenant, recipient_id) > 0
          OR of_event IS NOT NULL AND of_type IS NOT NULL
        THEN ${SEPARATOR.sql} || json_build_array(action, of_type, target_type, tenant, recipient_kind, recipient_id) END
    ) COLLATE "C" AS subject
  FROM (
    SELECT n, action, unnest(coalesce(of_events, ARRAY[of_event])) COLLATE "C" AS of_event, of_type, target_type, target_id,
      tenant, recipient_kind, recipient_id, published_at, published_seq
    FROM ${selectors}
  ) AS each ORDER BY subject, published_at DESC, published_seq DESC`;

/** Stores the selectors for the rows that are written later, and says how many rows the large ones may find. */
const remember = (effect: Effect): string => sql`
  WITH unfinished AS MATERIALIZED (
    ${UNFINISHED}
  ), selector AS MATERIALIZED (
    ${latestOf('unfinished')}
  ), ${effect.remember}
  SELECT coalesce(sum(CASE
    WHEN of_event IS NOT NULL THEN (SELECT sum(recipients) FROM tb_event_outcome WHERE event_id = of_event)
    WHEN target_id IS NULL THEN (SELECT count(*) FROM tb_notification WHERE tenant = selector.tenant)
  END), 0)::float AS expected_rows
  FROM selector WHERE recipient_id IS NULL`;

const OF_EVENT = 'event_id = selector.of_event';
const OF_TARGET = 'coalesce(ref_id, ref_key) COLLATE "C" = selector.target_id';
const OF_TENANT = 'tenant = selector.tenant';
const OF_PERSON = 'recipient_kind = selector.recipient_kind AND recipient_id = selector.recipient_id';

const rowsWhere = (conditions: string[]): string =>
  conditions.map((condition) => `SELECT * FROM tb_notification WHERE ${condition}`).join('\nUNION ALL\n');

const BY_TARGET = [`${OF_TARGET} AND ${OF_TENANT}`, `${OF_TARGET} AND selector.tenant IS NULL`];

/** One person's rows of a target are looked for in their inbox if the target has more rows than this. */
const LARGE_TARGET = '200';

/** A way through an index for each form of selector. A condition on a value that the selector lacks finds nothing. */
const CANDIDATES = rowsWhere([
  `${OF_EVENT} AND ${OF_PERSON}`,
  `${OF_EVENT} AND selector.recipient_id IS NULL`,
  ...BY_TARGET.map((condition) => `${condition} AND NOT by_inbox`),
  `${OF_PERSON} AND by_inbox`,
  `${OF_TENANT} AND num_nonnulls(selector.of_event, selector.target_id, selector.recipient_id) = 0`,
]);

const BY_INBOX = sql`
  selector.recipient_id IS NOT NULL AND selector.of_event IS NULL AND (selector.target_id IS NULL OR EXISTS (
    ${rowsWhere(BY_TARGET)}
    OFFSET ${LARGE_TARGET}))`;

/** An outcome is recorded with its event's last rows. An imported row, or one of 0.1.0, has only its own time. */
const PLACE_OF_ROW = `coalesce((
      SELECT (published_at, published_seq) FROM tb_event_outcome
      WHERE event_id = notification.event_id AND recorded_at >= notification.created_at AND recipients > 0
        AND published_at IS NOT NULL
      ORDER BY recorded_at LIMIT 1
    ), (notification.created_at, 0::bigint))`;

/** Changes the rows that exist, audits that, and gives the events their outcome. */
const apply = ({ applies, change, audit }: Effect): string => sql`
  WITH unfinished AS MATERIALIZED (
    ${UNFINISHED}
  ), recorded AS (${recordDelivered('unfinished')}
  ), fresh AS MATERIALIZED (
    SELECT * FROM unfinished WHERE ${WAS_RECORDED}
  ), selected AS MATERIALIZED (
    -- A row counts for one selector, however many select it.
    SELECT id, min(n) AS n FROM (${latestOf('fresh')}) AS selector, LATERAL (
      SELECT ${BY_INBOX} AS by_inbox OFFSET 0
    ) AS way, LATERAL (
      SELECT id FROM (
        ${CANDIDATES}
      ) AS notification
      WHERE ${applies}
        AND ${selectsPerson('notification.recipient_kind', 'notification.recipient_id')}
        AND ${selectsEvent(valuesOf('notification'), PLACE_OF_ROW)}
      -- Keeps each selector an index look-up, however many rows the planner expects of it.
      OFFSET 0
    ) AS found GROUP BY id
  ), ${change('id = ANY (ARRAY(SELECT id FROM selected))')}, audited AS (
    INSERT INTO tb_audit_event (action, event_id, type, detail, actor)
    SELECT ${audit}, 'notification-writer'
    FROM (SELECT n, count(*) AS found FROM selected GROUP BY n) AS counted RIGHT JOIN fresh USING (n),
      coalesce(found, 0) AS rows
    ORDER BY n
  )
  SELECT json_agg(n) AS delivered FROM fresh`;

/** The two statements of an action. Neither scans a table, even where one tenant or one event has most of its rows. */
export function statementsOf(action: Action): Record<'remember' | 'apply', { text: string; fixedPlan: true }> {
  const effect = EFFECTS[action];
  return { remember: { text: remember(effect), fixedPlan: true }, apply: { text: apply(effect), fixedPlan: true } };
}

/** The one value of both statements. */
export function toSelectorsJson(events: SelectionEvent[]): string {
  const rows = events.map(({ attempt, action, selector: { event_id, event_ids, type, ...rest } }, n) => ({
    ...outcomeFields(attempt, n),
    action,
    fields: { of_event: event_id, of_events: event_ids, of_type: type, ...rest },
  }));
  return JSON.stringify(rows);
}

/**
 * Waits for the writes of notifications that are under way, also those of a writer that has been replaced. They share
 * this lock, through `belfry_begin_write`. It is released at once, so a writer that freezes here blocks nobody.
 */
async function awaitEarlierWrites(database: Queryable): Promise<void> {
  await database.query("SELECT pg_advisory_xact_lock(hashtext('belfry.withdrawals'))");
}

/**
 * Erases, withdraws or resolves; the events all have one action. A write that begins after the first statement sees the
 * selectors and applies them itself. One that began earlier has ended after the second, so the third finds its rows.
 * Only the third gives the events their outcome, so a writer that dies in between starts over.
 */
export async function applySelectors(database: Queryable, events: SelectionEvent[]): Promise<Finished> {
  const { remember, apply } = statementsOf((events[0] as SelectionEvent).action);
  const values = [toSelectorsJson(events)];
  const [remembered] = await database.query<{ expected_rows: number }>(remember, values);
  await awaitEarlierWrites(database);
  return finishedIn(await database.query<Finished>(apply, values, deadlineFor(remembered?.expected_rows ?? 0)));
}
