import type { JetStreamManager } from '@nats-io/jetstream';
import { measureBacklog, openOutbox } from '../outbox/outbox.js';
import type { Database } from '../postgres/client/database.js';
import { readConsumerStatus, readStreamStatus } from './broker.js';
import { type MeasuredOutbox, readDatabaseStatus } from './database.js';
import { type Figures, findProblems, type Unknown } from './problems.js';
import { readWaitingRoom } from './waiting.js';

/** What `belfry status` and `belfry.ops.status` answer. */
export interface Status extends Figures {
  /** What needs a person, a sentence each. */
  problems: string[];
}

/** Where the status is read from. */
export interface StatusSources {
  database: Database;
  outboxDatabase: Database;
  schema: string;
  api(): Promise<JetStreamManager>;
}

const unknown = (error: Error): Unknown => ({ error: error.message });

async function measureOutbox({ outboxDatabase, schema }: StatusSources): Promise<MeasuredOutbox> {
  const outbox = await openOutbox(outboxDatabase, schema);
  return { outbox, backlog: await measureBacklog(outbox) };
}

/** Reads the pipeline's health. Without NATS, or without an outbox in the given place, the rest is still reported. */
export async function readStatus(sources: StatusSources): Promise<Status> {
  const api = sources.api();
  const consumer = api.then(readConsumerStatus).catch(unknown);
  const stream = api.then(readStreamStatus).catch(unknown);
  const outbox = await measureOutbox(sources).catch(unknown);
  const stored = await readDatabaseStatus(sources.database, 'error' in outbox ? undefined : outbox);
  const waitingRoom = await readWaitingRoom(sources.database);
  const figures = { ...stored, ...waitingRoom, consumer: await consumer, stream: await stream };
  const problems = findProblems(figures);
  // Belfry's own database need not have an outbox, but one that is named for its outbox must.
  if ('error' in outbox && sources.outboxDatabase.setting === 'OUTBOX_DATABASE_URL') {
    problems.push(`The outbox in OUTBOX_DATABASE_URL cannot be read: ${outbox.error}`);
  }
  return { ...figures, problems };
}
