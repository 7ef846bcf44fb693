import type { Action } from '../../../shared/catalog/selector.js';
import { ERASED_VERSION } from '../../../shared/contract/constants.js';
import { prepared } from '../../../shared/postgres/client/database.js';
import { keepState } from '../../../shared/postgres/row-history.js';
import { sql } from '../../../shared/postgres/sql.js';

/** The SQL in which one action differs from the others. select.ts has the statements that it is part of. */
export interface Effect {
  /** Queries of a WITH clause, which store each `selector` for the writes to come. */
  remember: string;
  /** Which of the selected rows are changed and counted. */
  applies: string;
  /** Queries of a WITH clause, which change the selected rows and whatever goes with them. */
  change(isSelected: string): string;
  /** The action, event id, type and detail of the audit's record, for a selector that has changed `rows`. */
  audit: string;
}

const STORE_SELECTORS = sql`
  remembered AS (
    INSERT INTO tb_withdrawal AS known
      (subject, action, of_type, target_type, tenant, recipient_kind, recipient_id, published_at, published_seq)
    SELECT subject, action, of_type, target_type, tenant, recipient_kind, recipient_id, published_at, published_seq
    FROM selector
    ON CONFLICT (subject) DO UPDATE
      SET published_at = excluded.published_at, published_seq = excluded.published_seq, recorded_at = now()
      WHERE (excluded.published_at, excluded.published_seq) > (known.published_at, known.published_seq)
  )`;

/** It is filed under the event that the selector names, if any. */
const AUDIT_SELECTOR = sql`
  type, coalesce(of_event, event_id), of_type, jsonb_strip_nulls(jsonb_build_object(
    action || '_id', event_id, 'target_type', target_type, 'target_id', target_id, 'tenant', tenant,
    'kind', recipient_kind, 'id', recipient_id, 'rows', rows))`;

/** An erasure takes people and tenants out of every later audience, so the write has no row to leave out. */
const STORE_MARKERS = sql`
  people AS (
    -- A person's marker is a snapshot that says "deleted", with a version that no event can replace.
    INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles)
    SELECT recipient_kind, recipient_id, ${String(ERASED_VERSION)}, false, true, '{}' FROM selector
    WHERE recipient_id IS NOT NULL
    ON CONFLICT (kind, id) DO UPDATE
      SET version = excluded.version, enabled = false, deleted = true, roles = '{}', locale = NULL, time_zone = NULL,
        unusable = NULL, published_at = NULL, published_seq = NULL, updated_at = now()
  ), tenants AS (
    INSERT INTO tb_erased_tenant (tenant) SELECT tenant FROM selector WHERE tenant IS NOT NULL ON CONFLICT DO NOTHING
  )`;

/** Why an event of an erased tenant has no rows. */
export const TENANT_ERASED = 'Its tenant has been erased.';

/** Why an event that waited for an erased person has no rows. */
export const PERSON_ERASED = 'Its only recipient has been erased.';

/** Stored events lose their bytes. Their outcomes stay, so that reading them again writes nothing. */
const dropEvents = (reason: string, where: string): string => sql`
  UPDATE tb_event_outcome
  SET outcome = CASE outcome WHEN 'dead_letter' THEN 'discarded' WHEN 'waiting' THEN 'cancelled'
      WHEN 'retrying' THEN 'no_recipient' ELSE outcome END,
    reason = CASE outcome WHEN 'discarded' THEN reason ELSE '${reason}' END,
    subject = NULL, payload = NULL, due_at = NULL, only_recipient = NULL
  WHERE ${where}`;

/** Does the same for those of the events `$1` whose tenant was erased before their failure was stored. */
export const DROP_FAILED_OF_ERASED = prepared(
  dropEvents(
    TENANT_ERASED,
    "event_id = ANY ($1) AND outcome IN ('retrying', 'dead_letter') AND tenant IN (SELECT tenant FROM tb_erased_tenant)",
  ),
  { fixedPlan: true },
);

const ERASED_TENANTS = 'SELECT tenant FROM fresh WHERE tenant IS NOT NULL';

const deleteAll = (isSelected: string): string => sql`
  notifications AS (
    DELETE FROM tb_notification WHERE ${isSelected}
  ), person AS MATERIALIZED (
    SELECT recipient_kind AS person_kind, recipient_id AS person_id,
      ARRAY(SELECT group_key FROM tb_directory_member WHERE (kind, id) = (recipient_kind, recipient_id)) AS group_keys
    FROM fresh WHERE recipient_id IS NOT NULL
  ), preferences AS (
    DELETE FROM tb_preference USING person WHERE (recipient_kind, recipient_id) = (person_kind, person_id)
  ), skipped AS (
    DELETE FROM tb_skipped_recipient USING person WHERE (recipient_kind, recipient_id) = (person_kind, person_id)
  ), memberships AS (
    DELETE FROM tb_directory_member USING person WHERE (kind, id) = (person_kind, person_id)
  ), shops AS (
    -- The shops stay. A trigger takes erased accounts out of any shop that is written.
    UPDATE tb_directory_shop SET updated_at = now() WHERE id = ANY (ARRAY(
      SELECT substr(key, length('shop:') + 1) FROM person, unnest(group_keys) AS key WHERE starts_with(key, 'shop:')))
  ), events_of_tenants AS (
    ${dropEvents(TENANT_ERASED, `EXISTS (${ERASED_TENANTS}) AND payload IS NOT NULL AND tenant = ANY (ARRAY(${ERASED_TENANTS}))`)}
  ), events_of_people AS (
    ${dropEvents(PERSON_ERASED, "only_recipient = ANY (ARRAY(SELECT person_kind || ' ' || person_id FROM person))")}
  )`;

/** What each action does. */
export const EFFECTS: Record<Action, Effect> = {
  withdrawal: {
    remember: STORE_SELECTORS,
    applies: 'withdrawn_at IS NULL',
    change: (isSelected) => sql`
      hidden AS (
        -- Readers leave out what has expired, from their indexes alone.
        UPDATE tb_notification own SET withdrawn_at = now(), expires_at = least(expires_at, now()),
          ${keepState()}
        WHERE ${isSelected}
      )`,
    audit: AUDIT_SELECTOR,
  },
  resolution: {
    remember: STORE_SELECTORS,
    applies: 'true',
    change: (isSelected) => sql`
      marked AS (
        -- A row that is read already gets the time too, so that undoing an earlier read-all leaves it read.
        UPDATE tb_notification own SET is_read = true, read_at = coalesce(read_at, now()), resolved_at = clock_timestamp(),
          ${keepState('own.is_read')}
        WHERE ${isSelected}
      )`,
    audit: AUDIT_SELECTOR,
  },
  erasure: {
    remember: STORE_MARKERS,
    applies: 'true',
    change: deleteAll,
    audit: sql`
      CASE WHEN tenant IS NULL THEN 'person.erased' ELSE 'tenant.erased' END, event_id, type, jsonb_strip_nulls(
        jsonb_build_object('kind', recipient_kind, 'id', recipient_id, 'tenant', tenant, 'notifications', rows))`,
  },
};
