import type { Database } from '../../../shared/database/database.js';
import type { Addressed } from '../addressing.js';
import { type Finished, UNLESS_FINISHED, WAS_RECORDED } from './outcome.js';

// One statement is one transaction: an event's outcome, rows and audit records exist together or not at all, and a
// writer that freezes holds no lock. Roles are expanded here, so that their size costs the writer no memory. Rows are
// inserted in the order of publishing, so that their ids follow it.
const WRITE_NOTIFICATIONS = `
  WITH event AS MATERIALIZED (
    SELECT *, cardinality(reached) + coalesce(cardinality(customers), 0) AS recipients
    FROM json_to_recordset($1) AS event (
      n int, event_id text, digest uuid, type text, attempts int, category text, severity text, title text, body text,
      ref_type text, ref_id text, ref_key text, expires_at timestamptz, accounts text[], customers text[], roles text[],
      skipped int, empty_roles text[], subject text, payload text
    ), LATERAL (
      SELECT CASE WHEN roles IS NULL THEN accounts
        ELSE ARRAY(SELECT DISTINCT unnest(accounts || belfry_role_members(roles))) END AS reached OFFSET 0
    ) AS expanded
  ), recorded AS (
    INSERT INTO tb_event_outcome AS known
      (event_id, digest, type, outcome, attempts, recipients, skipped, empty_roles, subject, payload)
    SELECT event_id, digest, type, CASE WHEN recipients > 0 THEN 'delivered' ELSE 'no_recipient' END, attempts,
      recipients, coalesce(skipped, 0), empty_roles, CASE WHEN recipients = 0 THEN subject END,
      CASE WHEN recipients = 0 THEN decode(payload, 'base64') END
    FROM event ${UNLESS_FINISHED}
  ), fresh AS (
    SELECT * FROM event WHERE ${WAS_RECORDED}
  ), written AS (
    INSERT INTO tb_notification
      (event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type, ref_id, ref_key, expires_at)
    SELECT event_id, CASE WHEN place <= cardinality(reached) THEN 'account' ELSE 'personal_customer' END, recipient_id,
      category, type, severity, title, body, ref_type, ref_id, ref_key, expires_at
    FROM fresh, unnest(reached || customers) WITH ORDINALITY AS recipient (recipient_id, place)
    ON CONFLICT (event_id, recipient_kind, recipient_id) DO NOTHING
    RETURNING event_id
  ), audited AS (
    INSERT INTO tb_audit_event (action, event_id, type, actor, detail)
    SELECT CASE WHEN recipients = 0 THEN 'event.no_recipient' ELSE 'system.alert' END, event_id, type, 'notification-writer',
      jsonb_build_object('recipients', recipients, 'skipped', coalesce(skipped, 0), 'empty_roles', empty_roles)
    FROM fresh WHERE recipients = 0 OR type = 'system.alert' OR severity = 'critical'
    UNION ALL
    SELECT 'event.recipients_left_alone', event_id, min(type), 'notification-writer',
      jsonb_build_object('digest', min(digest::text), 'left_alone', sum(rows))
    FROM (
      SELECT event_id, type, digest, recipients AS rows FROM fresh
      UNION ALL SELECT event_id COLLATE "default", NULL, NULL, -1 FROM written
    ) AS balance
    WHERE (SELECT count(*) FROM written) < (SELECT sum(recipients) FROM fresh)
    GROUP BY event_id HAVING sum(rows) > 0
  )
  SELECT coalesce(json_agg(n) FILTER (WHERE recipients > 0), '[]') AS delivered,
    coalesce(json_agg(n) FILTER (WHERE recipients = 0), '[]') AS no_recipient
  FROM fresh`;

const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);

/** Writes the outcome and the rows of each event that has no outcome yet. No event id may occur twice in the batch. */
export async function writeNotifications(database: Database, batch: Addressed[]): Promise<Finished> {
  // What is undefined is left out of the JSON, which PostgreSQL then need not parse.
  const rows = batch.map(({ message, number, content: draft, audience }, n) => {
    const mayReachNobody = audience.accounts.length + audience.customers.length === 0;
    return {
      n,
      event_id: message.event_id,
      digest: message.digest,
      type: message.type,
      attempts: number,
      category: draft.category,
      severity: draft.severity,
      title: draft.title,
      body: draft.body,
      ref_type: draft.ref_type ?? undefined,
      ref_id: draft.ref_id ?? undefined,
      ref_key: draft.ref_key ?? undefined,
      expires_at: draft.expires_at ?? undefined,
      accounts: audience.accounts,
      customers: unlessEmpty(audience.customers),
      roles: unlessEmpty(draft.roles),
      skipped: audience.skipped || undefined,
      empty_roles: unlessEmpty(audience.emptyRoles),
      subject: mayReachNobody ? message.subject : undefined,
      payload: mayReachNobody ? Buffer.from(message.payload).toString('base64') : undefined,
    };
  });
  return (await database.query<Finished>(WRITE_NOTIFICATIONS, [JSON.stringify(rows)]))[0] as Finished;
}
