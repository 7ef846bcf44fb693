import type { Database } from '../../../shared/database/database.js';
import type { Backlog, Outbox } from '../../../shared/database/outbox.js';

/** A replica's claim on an outbox, and what it reports with it. */
export interface Claim {
  outbox: Outbox;
  holder: string;
  /** With 0, the replica only reports, and leaves the lease to any other. */
  seconds: number;
  backlog: Backlog;
  streamOldestAt: string | undefined;
}

const RENEW_LEASE = `
  INSERT INTO tb_outbox_relay AS relay (outbox_id, name, holder, leased_until, backlog, oldest_at, stream_oldest_at)
  VALUES ($1, $2, $3, now() + $4 * interval '1 second', $5, $6, $7)
  ON CONFLICT (outbox_id) DO UPDATE
    SET holder = excluded.holder, leased_until = excluded.leased_until, heartbeat_at = now(), backlog = excluded.backlog,
      oldest_at = excluded.oldest_at, stream_oldest_at = coalesce(excluded.stream_oldest_at, relay.stream_oldest_at)
    WHERE relay.holder = excluded.holder OR relay.leased_until <= now()
  RETURNING (
    SELECT count(*)::int + 1 FROM tb_outbox_relay
    WHERE outbox_id <> $1 AND (backlog > 0 OR heartbeat_at > now() - interval '1 minute')
  ) AS outboxes`;

/** Takes or renews the lease. It returns how many outboxes share the stream, or undefined if another replica has it. */
export async function renewLease(database: Database, claim: Claim): Promise<number | undefined> {
  const { outbox, holder, seconds, backlog, streamOldestAt } = claim;
  const values = [outbox.id, outbox.name, holder, seconds, backlog.rows, backlog.oldest_at, streamOldestAt];
  return (await database.query<{ outboxes: number }>(RENEW_LEASE, values))[0]?.outboxes;
}
