import type { Origin } from '../../../shared/outbox/message-id.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';

/** Tells each relay that these rows of its outbox have an outcome: one row for the batch, not one for each event. */
export async function sendReceipts(database: Queryable, origins: Origin[]): Promise<void> {
  for (const outboxId of new Set(origins.map((origin) => origin.outboxId))) {
    const rows = origins.filter((origin) => origin.outboxId === outboxId);
    // The message id's pattern has left nothing in them that needs quoting.
    await database.query('INSERT INTO tb_outbox_receipt (outbox_id, row_ids, row_uids) VALUES ($1, $2, $3)', [
      outboxId,
      rows.map((row) => row.rowId).join(),
      rows.map((row) => row.uid).join(),
    ]);
  }
}
