import type { ReadAllQuery } from '../../../shared/contract/http.js';
import type { Database } from '../../../shared/database/database.js';
import { Lane } from './lane.js';
import { MAX_ID, prepared, type Scope, SHOWN, sentTo, unseen } from './scope.js';
import { Turns } from './turns.js';

/** Marks as read a recipient's shown rows that pass every one of the bounds, and gives their number. */
export function allMarker(
  database: Database,
  scope: Scope,
  statements: number,
): (recipientId: string, bounds: ReadAllQuery[]) => Promise<number> {
  // Two of these for one recipient could lock rows in opposite orders, so they take turns, also across replicas.
  const statement = prepared(`
    WITH turn AS MATERIALIZED (
      SELECT pg_advisory_xact_lock(hashtext('belfry.read-all.${scope.kind}'), hashtext($1))
    ), marked AS (
      UPDATE tb_notification SET is_read = true, read_at = now()
      WHERE EXISTS (SELECT FROM turn) AND ${sentTo(scope, unseen(1, 'text'))} AND NOT is_read AND ${SHOWN}
        AND array_position($2::text[], category) IS NOT NULL AND id <= ${unseen(3, 'bigint')}
      RETURNING 1
    )
    SELECT count(*)::int AS marked FROM marked`);
  const lane = new Lane({ statements, batch: 1 }, ([values]: unknown[][]) =>
    database.query<{ marked: number }>(statement, values),
  );
  const turns = new Turns();

  return async (recipientId, bounds) => {
    const categories = scope.categories.filter((name) =>
      bounds.every(({ category }) => !category?.length || category.includes(name)),
    );
    let upTo = MAX_ID;
    for (const { up_to_id } of bounds) if (up_to_id && BigInt(up_to_id) < upTo) upTo = BigInt(up_to_id);
    return (await turns.take(recipientId, () => lane.ask([recipientId, categories, upTo]))).marked;
  };
}
