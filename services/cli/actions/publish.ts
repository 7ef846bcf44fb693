import type { EntityManager } from '@mikro-orm/postgresql';
import { TimeLimitError, withTimeLimit } from '../../../shared/catalog/time-limit.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { outboxSetting } from '../../../shared/postgres/client/database.js';
import { outboxMigrations } from '../../../shared/postgres/migrate/files.js';
import type { OutboxRow } from '../../../shared/producer/encode.js';
import { insertRows } from '../../../shared/producer/outbox.js';
import type { Settings } from '../../../shared/runtime/settings.js';
import { createEventCheck } from '../event-check.js';
import { readEventBatches } from '../event-file.js';
import type { FileEvent } from '../event-splitter.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

/** Far longer than the largest file takes, since the program that feeds a pipe may be slow. */
const DEADLINE_MS = 60 * 60_000;
/** For the events of one chunk, which usually take a few milliseconds. */
const CHECK_TIME_LIMIT_MS = 5000;

const refusal = (line: number, reason: string): UsageError =>
  new UsageError(`Line ${line}: ${reason} Nothing was published.`);

/** Yields a file's events as outbox rows, in batches. It throws at the first event that the writer would refuse. */
async function* readRows(file: string, settings: Settings): AsyncGenerator<OutboxRow[]> {
  const check = await createEventCheck(settings);
  let line = 1;
  function toRow(event: FileEvent): OutboxRow {
    line = event.line;
    const verdict = check(event);
    if ('reason' in verdict) throw refusal(line, verdict.reason);
    return verdict.row;
  }
  try {
    for await (const batch of readEventBatches(file)) {
      yield withTimeLimit(CHECK_TIME_LIMIT_MS, () => Array.from(batch, toRow));
    }
  } catch (error) {
    throw error instanceof TimeLimitError ? refusal(line, 'The catalog entry takes too long; it may loop.') : error;
  }
}

/** Runs `belfry publish`. The file is inserted while it is read, in one transaction that any fault rolls back. */
export async function publish(file: string, options: { json?: boolean }): Promise<void> {
  const settings = operatorSettings();
  const schema = settings.get('OUTBOX_SCHEMA');
  const batches = readRows(file, settings);
  // No transaction is opened for a missing or oversized file, or while waiting for a pipe's first bytes.
  let batch = await batches.next();

  async function insertAll(tx: EntityManager): Promise<number> {
    // A pipe may pause for longer than a transaction is usually allowed to be idle.
    await tx.execute(`SET LOCAL idle_in_transaction_session_timeout = ${DEADLINE_MS}`);
    let count = 0;
    while (!batch.done) {
      count += batch.value.length;
      // The next batch is checked while PostgreSQL inserts this one.
      [, batch] = await Promise.all([insertRows(tx, schema, batch.value), batches.next()]);
    }
    return count;
  }

  const published = await withSchema(
    settings,
    (database) => database.transaction(insertAll, { deadlineMs: DEADLINE_MS }),
    outboxSetting(settings),
    outboxMigrations(schema),
  );
  printReport({ published }, options, () => [`Published ${published} ${published === 1 ? 'event' : 'events'}.`]);
}
