import type { Draft } from '../../catalog/interpret.js';
import type { Published } from '../../contract/message.js';
import { prepared, type Queryable } from '../../postgres/client/database.js';
import { selectorsOfEvent, storedSelectors } from '../../postgres/selectors.js';
import { sql } from '../../postgres/sql.js';

/** An event that a withdrawal or a resolution may select. */
export interface SelectableEvent {
  event_id: string;
  type: string;
  draft: Draft;
  published: Published;
}

/** Whom of an event's recipients the stored withdrawals and resolutions select. */
export interface Selected {
  everybody: boolean;
  /** As `KIND ID`. */
  people: string[];
}

const LOOK_UP_SELECTED = prepared(
  sql`
  WITH event AS MATERIALIZED (
    SELECT *, to_timestamp(published_ms / 1000) AS published_at FROM json_to_recordset($1) AS event (
      n int, event_id text, type text, ref_type text, ref_id text, ref_key text, tenant text,
      published_ms float, published_seq bigint
    )
  ), ${storedSelectors('(SELECT min(published_at) FROM event)')}
  SELECT n, bool_or(recipient_id IS NULL) AS everybody,
    array_remove(array_agg(recipient_kind || ' ' || recipient_id), NULL) AS people
  FROM event, unnest(${selectorsOfEvent('(event.published_at, event.published_seq)')})
  GROUP BY n`,
  { fixedPlan: true },
);

/** An item for each event: whom the stored withdrawals and resolutions select, or undefined if they select nobody. */
export async function lookUpSelected(
  database: Queryable,
  events: SelectableEvent[],
): Promise<(Selected | undefined)[]> {
  if (events.length === 0) return [];
  const rows = events.map(({ event_id, type, draft: { ref_type, ref_id, ref_key, tenant }, published }, n) => ({
    n,
    event_id,
    type,
    ref_type,
    ref_id,
    ref_key,
    tenant,
    published_ms: published.at,
    published_seq: published.seq,
  }));
  const found = await database.query<Selected & { n: number }>(LOOK_UP_SELECTED, [JSON.stringify(rows)]);
  const byIndex = new Map(found.map((selected) => [selected.n, selected]));
  return events.map((_, n) => byIndex.get(n));
}
