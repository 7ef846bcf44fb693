import type { Queryable } from '../../../shared/postgres/client/database.js';

// Each of these is one statement, and no ORM transaction: a writer that froze inside one would hold up the others.

const LEASE = "now() + interval '10 seconds'";

/** A place in the stream, up to which one consumer needs no message again. */
export interface Position {
  /** Tells the consumer from an earlier or later one of the same name. */
  consumerCreated: string | null;
  seq: number;
}

/** Whether the checkpoint is true of the database as it is now. */
export interface Validity {
  valid: boolean;
  /** When the database was last found to be another incarnation, in milliseconds since the epoch. */
  changedAt: number | null;
}

/** What a writer knows when it takes on a recovery. */
export interface Claim extends Position {
  /** `restored` is from a dump, `promoted` from a replica or from archived WAL. */
  change: 'restarted' | 'promoted' | 'restored';
  /** How many writers have taken it on since it last made progress, this one included. */
  attempts: number;
  changedAt: Validity['changedAt'];
}

const CHANGED_AT = `date_part('epoch', changed_at) * 1000 AS "changedAt"`;

/** Names the present run of the server, with the storage that the database is in. */
export async function readIncarnation(database: Queryable): Promise<string> {
  const [row] = await database.query<{ incarnation: string }>('SELECT belfry_incarnation() AS incarnation');
  return row?.incarnation as string;
}

/** Reads whether the checkpoint was written in this incarnation. */
export async function readValidity(database: Queryable, incarnation: string): Promise<Validity> {
  const text = `SELECT incarnation = $1 AS valid, ${CHANGED_AT} FROM tb_stream_checkpoint`;
  const [validity] = await database.query<Validity>(text, [incarnation]);
  if (!validity)
    throw new Error('tb_stream_checkpoint has lost its row: INSERT INTO tb_stream_checkpoint DEFAULT VALUES');
  return validity;
}

/** Moves a valid checkpoint to a position that was read from the consumer before this call. */
export async function advanceCheckpoint(database: Queryable, { consumerCreated, seq }: Position): Promise<void> {
  await database.query(
    `UPDATE tb_stream_checkpoint SET consumer_created = $1, stream_seq = $2, recorded_at = now()
     -- A database that has just gone back in time must keep its old position.
     WHERE incarnation = belfry_incarnation()`,
    [consumerCreated, seq],
  );
}

/** Takes on the recovery, unless it is over or another writer is at it. */
export async function claimRecovery(
  database: Queryable,
  holder: string,
  streamIsNew: boolean,
): Promise<Claim | undefined> {
  const [claim] = await database.query<Claim>(
    `UPDATE tb_stream_checkpoint
     SET holder = $1, leased_until = ${LEASE}, recorded_at = now(),
       attempts = attempts + (holder IS DISTINCT FROM $1)::int,
       -- An installation that has never had a writer or a message, as one made from a template, has nothing to undo.
       changed_at = CASE WHEN consumer_created IS NOT NULL OR NOT $2 THEN now() END
     WHERE incarnation IS DISTINCT FROM belfry_incarnation() AND (holder = $1 OR (leased_until > now()) IS NOT TRUE)
     RETURNING consumer_created AS "consumerCreated", stream_seq::float AS seq, attempts, ${CHANGED_AT},
       CASE WHEN storage IS DISTINCT FROM belfry_storage() THEN 'restored'
         WHEN timeline <> belfry_timeline() THEN 'promoted' ELSE 'restarted' END AS change`,
    [holder, streamIsNew],
  );
  return claim;
}

/** Records how far the recovery has come, and renews its lease. It returns false if another writer has taken over. */
export async function recordProgress(database: Queryable, holder: string, position: Position): Promise<boolean> {
  const updated = await database.query(
    `UPDATE tb_stream_checkpoint
     SET consumer_created = $2, stream_seq = $3, recorded_at = now(), leased_until = ${LEASE}, attempts = 1
     WHERE holder = $1 RETURNING id`,
    [holder, position.consumerCreated, position.seq],
  );
  return updated.length > 0;
}

/** Makes the checkpoint valid for the incarnation that was recovered, which lets every writer go on. */
export async function finishRecovery(database: Queryable, holder: string, incarnation: string): Promise<void> {
  await database.query(
    `UPDATE tb_stream_checkpoint
     SET incarnation = $2, storage = belfry_storage(), timeline = belfry_timeline(),
       holder = NULL, leased_until = NULL, attempts = 0
     WHERE holder = $1 AND belfry_incarnation() = $2`,
    [holder, incarnation],
  );
}
