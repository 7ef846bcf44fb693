import type { NatsConnection } from '@nats-io/transport-node';
import { answerAccess } from 'belfry/producer';
import type pg from 'pg';
import { type BusinessRecord, PEOPLE, RECORD_TYPES } from './cast.js';

/** A record, and who asks for it. */
export type RecordAccess = [person: string, type: string, id: string];

/** The record, if it exists and this person may see it now. The page and the access check both use this one rule. */
export async function readRecord(pool: pg.Pool, access: RecordAccess): Promise<BusinessRecord | undefined> {
  const { rows } = await pool.query<BusinessRecord>(
    `SELECT id, amount_fen, updated_at FROM demo.record JOIN demo.permission USING (type, id)
     WHERE person = $1 AND type = $2 AND id = $3 AND granted`,
    access,
  );
  return rows[0];
}

/** Revokes or restores a permission that the person once had. Belfry is not told, and does not need to be. */
export async function setPermission(pool: pg.Pool, access: RecordAccess, granted: boolean): Promise<void> {
  const update = 'UPDATE demo.permission SET granted = $4 WHERE person = $1 AND type = $2 AND id = $3';
  await pool.query(update, [...access, granted]);
}

/** Answers the question that Belfry asks at each click on a notification about one of this service's records. */
export function answerAccessChecks(nats: NatsConnection, pool: pg.Pool): void {
  for (const type of RECORD_TYPES) {
    answerAccess(nats, type, async ({ recipient_kind, recipient_id, target_id }) => {
      const family = recipient_kind === 'account' ? 'admin' : 'customer';
      const [person] = Object.entries(PEOPLE).find(([, p]) => p.family === family && p.id === recipient_id) ?? [];
      return Boolean(person && target_id && (await readRecord(pool, [person, type, target_id])));
    });
  }
}
