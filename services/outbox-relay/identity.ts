import { randomUUID } from 'node:crypto';
import { type Outbox, readDatabaseAddress } from '../../shared/outbox/outbox.js';
import type { Database } from '../../shared/postgres/client/database.js';
import { OutboxIdentity, OutboxLocation, OutboxRelay } from '../../shared/postgres/entities/index.js';
import type { LeaseRow } from './lease.js';
import type { RelayParts } from './relay-parts.js';

/** After a restart or a failover, the holder writes the old server with one more heartbeat at most. */
const HEARTBEATS_OF_A_CLONE = 3;

/** Notices that the lease is held for another database with the same id: a physical clone, or its original. */
export class CloneDetector {
  private readonly heartbeats = new Set<number>();

  /** Takes the lease's row at each check, and says whether its holder keeps working on another server. */
  isClone(outbox: Outbox, lease: LeaseRow | undefined): boolean {
    if (!lease?.server || lease.server === outbox.server) this.heartbeats.clear();
    else this.heartbeats.add(lease.heartbeat_at.getTime());
    return this.heartbeats.size >= HEARTBEATS_OF_A_CLONE;
  }
}

/** Gives the outbox a new identity, and so an id and a lease of its own. */
export async function renewIdentity({ context, outbox }: RelayParts): Promise<void> {
  const problem = `The outbox ${outbox.name} is a physical clone of one that another relay serves`;
  await outbox.database
    .transaction((em) => em.nativeUpdate(OutboxIdentity, {}, { id: randomUUID() }, { schema: outbox.schema }))
    .catch((cause: Error) => {
      const fix = `UPDATE "${outbox.schema}".tb_outbox_identity SET id = gen_random_uuid()`;
      throw new Error(`${problem}. As its owner, run: ${fix}`, { cause });
    });
  context.log.warn({ outbox: outbox.name }, `${problem}, and now has an identity of its own`);
}

/** Where an outbox is, seen from Belfry's database. */
export async function locate(
  database: Database,
  outbox: Outbox,
): Promise<{ outbox_id: string; shares_server: boolean; local_schema: string | null }> {
  const belfry = await readDatabaseAddress(database);
  const shares_server = belfry.server === outbox.server;
  const local_schema = shares_server && belfry.databaseName === outbox.databaseName ? outbox.schema : null;
  return { outbox_id: outbox.id, shares_server, local_schema };
}

/** Tells the writers whether the outbox goes back in time when Belfry's database does. */
export async function recordLocation({ database, outbox }: RelayParts): Promise<void> {
  const location = await locate(database, outbox);
  await database.transaction(async (em) => {
    if ((await em.count(OutboxLocation, location)) === 0) await em.upsert(OutboxLocation, location);
  });
}

/** Release 0.1.0 recorded no identity. Its row is known by its name, or as the only one that a dump of it holds. */
function findRowOfFirstRelease(own: LeaseRow, rows: LeaseRow[], isLocal: boolean): LeaseRow | undefined {
  const unidentified = rows.filter((row) => !row.identity);
  const isNewId = own.heartbeat_at.getTime() === own.first_heartbeat_at.getTime();
  const isOnlyCandidate = isLocal && isNewId && unidentified.length === 1;
  return isOnlyCandidate ? unidentified[0] : unidentified.find((row) => row.name === own.name);
}

/**
 * Deletes the rows that the outbox had under earlier ids, before `pg_upgrade` or a restore. They would be reported as
 * silent for ever. A row whose relay has run alongside this one belongs to a copy that is in use, and stays.
 */
export async function forgetEarlierIds(parts: RelayParts, own: LeaseRow, others: LeaseRow[]): Promise<void> {
  const { context, database, outbox } = parts;
  const earlier = others.filter((row) => row.heartbeat_at < own.first_heartbeat_at);
  const ofFirstRelease = findRowOfFirstRelease(own, earlier, outbox.database === database);
  for (const row of earlier.filter((each) => each.identity === own.identity || each === ofFirstRelease)) {
    const { outbox_id } = row;
    const deleted = await database.transaction(async (em) => {
      // A dump of Belfry's database may be restored under another name, with the outbox in it.
      const isKnown = row === ofFirstRelease || row.name === outbox.name;
      const moved = isKnown || (await em.count(OutboxLocation, { outbox_id, local_schema: outbox.schema })) > 0;
      return moved && em.nativeDelete(OutboxRelay, { outbox_id, leased_until: { $lte: own.heartbeat_at } });
    });
    if (deleted) context.log.info({ outbox: outbox.name, earlier_id: outbox_id }, 'the outbox has a new id');
  }
}
