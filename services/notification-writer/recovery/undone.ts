import { openOutbox, outboxTable } from '../../../shared/outbox/outbox.js';
import type { Database, Queryable } from '../../../shared/postgres/client/database.js';
import { isMissingTable, MissingGrantError } from '../../../shared/postgres/client/errors.js';
import { OutboxLocation } from '../../../shared/postgres/entities/index.js';
import type { Delivery } from '../intake/delivery.js';

/** How far the clock of the server that was replaced may have been ahead of the present one's. */
const CLOCK_SKEW_MS = 5 * 60_000;

// The catalog is asked by oid, since asking by name fails for a schema that is missing or closed to this login.
const READ_LOCATIONS = `
  SELECT outbox_id, date_part('epoch', rewound_at) * 1000 AS rewound_at, (
    SELECT nspname FROM pg_namespace JOIN pg_class ON relnamespace = pg_namespace.oid
    WHERE nspname = local_schema AND relname = 'tb_outbox_event' AND has_schema_privilege(pg_namespace.oid, 'USAGE')
      AND has_column_privilege(pg_class.oid, 'id', 'SELECT') AND has_column_privilege(pg_class.oid, 'uid', 'SELECT')
  ) AS readable_schema
  FROM tb_outbox_location WHERE local_schema IS NOT NULL OR rewound_at IS NOT NULL`;

interface Location {
  outbox_id: string;
  rewound_at: number | null;
  readable_schema: string | null;
}

/** Messages from outboxes that may have gone back in time with the database, by what is known of their rows. */
export interface Doubted {
  /** The row is in this database: its transaction survived. */
  present: Delivery[];
  /** The row is not. Either it has an outcome, or its transaction was undone. */
  absent: Delivery[];
  /** The row is on this server, where it cannot be looked up. If it survived, its relay publishes it again. */
  unverified: Delivery[];
}

async function findRows(database: Queryable, schema: string, deliveries: Delivery[]): Promise<Set<string>> {
  const ids = `{${deliveries.map(({ origin }) => origin?.rowId)}}`;
  // The sub-select hides the array's length, for which the planner would scan the whole table.
  const [found] = await database.query<{ uids: string | null }>(
    `SELECT string_agg(encode(uuid_send(uid), 'hex'), ',') AS uids
     FROM ${outboxTable(schema)} WHERE id = ANY ((SELECT $1::bigint[])::bigint[])`,
    [ids],
  );
  return new Set(found?.uids?.split(','));
}

/**
 * Sorts out the messages whose business transaction may have been undone. It rests on one rule: a row leaves its outbox
 * only after its outcome is committed, and a server that goes back in time keeps the order of its commits. So a message
 * that is left out is never lost: it has an outcome, or was undone, or is still in its outbox.
 */
export async function findDoubted(
  database: Queryable,
  deliveries: Delivery[],
  changedAt: number | null,
): Promise<Doubted> {
  const doubted: Doubted = { present: [], absent: [], unverified: [] };
  if (changedAt === null) return doubted;
  // A row that was written since the database last changed cannot have been undone, so ordinary traffic costs nothing.
  const older = deliveries.filter(({ origin }) => origin && origin.createdAt < changedAt + CLOCK_SKEW_MS);
  if (older.length === 0) return doubted;
  for (const { outbox_id, rewound_at, readable_schema } of await database.query<Location>(READ_LOCATIONS)) {
    const own = older.filter(({ origin }) => origin?.outboxId === outbox_id);
    if (own.length === 0) continue;
    if (readable_schema === null) {
      doubted.unverified.push(...own.filter(({ storedAt }) => storedAt <= (rewound_at ?? 0)));
      continue;
    }
    const uids = await findRows(database, readable_schema, own);
    for (const delivery of own) doubted[uids.has(delivery.origin?.uid ?? '') ? 'present' : 'absent'].push(delivery);
  }
  return doubted;
}

/** Notes that the whole server went back in time, with its outboxes, when the stream's last message was this one. */
export async function markServerRewound(database: Database, lastMessageAt: Date): Promise<void> {
  await database.transaction((em) =>
    em.nativeUpdate(OutboxLocation, { shares_server: true }, { rewound_at: lastMessageAt }),
  );
}

/** Records the outbox that this database has in the schema, in case it has gone back to before any relay did so. */
export async function recordLocalOutbox(database: Database, schema: string): Promise<void> {
  const outbox = await openOutbox(database, schema).catch((error) => {
    if (!isMissingTable(error) && !(error instanceof MissingGrantError)) throw error;
  });
  if (!outbox) return;
  const location = { outbox_id: outbox.id, local_schema: schema, shares_server: true };
  await database.transaction((em) => em.qb(OutboxLocation).insert(location).onConflict('outbox_id').ignore().execute());
}

/** Leaves out the messages that must not be written. */
export function withoutDoubted(deliveries: Delivery[], { absent, unverified }: Doubted): Delivery[] {
  const leftOut = new Set([...absent, ...unverified]);
  return leftOut.size === 0 ? deliveries : deliveries.filter((delivery) => !leftOut.has(delivery));
}
