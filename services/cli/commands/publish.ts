import type { EntityManager } from '@mikro-orm/postgresql';
import type { Interpreter } from '../../../shared/catalog/interpret.js';
import { checkEventSize, formatEvent, readEnvelope } from '../../../shared/contract/envelope.js';
import { InvalidEventError, UsageError } from '../../../shared/contract/errors.js';
import type { OutboxRow } from '../../../shared/producer/encode.js';
import type { Command } from '../command.js';
import type { FileEvent } from '../event-parser.js';
import type { Operator } from '../operator.js';
import { counted } from '../terminal.js';

/** Far longer than the largest file takes, since the program that feeds a pipe may be slow. */
const DEADLINE_MS = 60 * 60_000;
/** For the events of one chunk, which usually take a few milliseconds. */
const CHECK_TIME_LIMIT_MS = 5000;

/** The event as it goes into the outbox. It throws an `InvalidEventError` if the writer would refuse it. */
function toRow(interpret: Interpreter, event: FileEvent): OutboxRow {
  const { event_id, type, data } = readEnvelope(event.value);
  const row = { event_id, type, data: event.data };
  checkEventSize(Buffer.byteLength(formatEvent(row)));
  const meaning = interpret(type, data);
  if (meaning.kind === 'notification') meaning.text();
  return row;
}

/** Yields a file's events as outbox rows, in batches. It throws at the first event that the writer would refuse. */
async function* readRows(operator: Operator, file: string): AsyncGenerator<OutboxRow[]> {
  const { TimeLimitError, withTimeLimit } = await import('../../../shared/catalog/time-limit.js');
  const { readEventBatches } = await import('../event-file.js');
  const interpret = await operator.interpreter();
  let line = 1;
  const refusal = (reason: string): UsageError => new UsageError(`Line ${line}: ${reason} Nothing was published.`);
  function check(event: FileEvent): OutboxRow {
    line = event.line;
    return toRow(interpret, event);
  }
  try {
    for await (const batch of readEventBatches(file, operator.terminal)) {
      yield withTimeLimit(CHECK_TIME_LIMIT_MS, () => Array.from(batch, check));
    }
  } catch (error) {
    if (error instanceof TimeLimitError) throw refusal('The catalog entry takes too long; it may loop.');
    throw error instanceof InvalidEventError ? refusal(error.message) : error;
  }
}

/** The file is inserted while it is read, in one transaction that any fault rolls back. */
async function publish(operator: Operator, file: string): Promise<void> {
  const { insertRows } = await import('../../../shared/producer/outbox.js');
  const schema = operator.settings.get('OUTBOX_SCHEMA');
  const batches = readRows(operator, file);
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

  const outbox = await operator.outbox();
  const published = await outbox.transaction(insertAll, { deadlineMs: DEADLINE_MS });
  operator.print({ published }, () => [`Published ${counted(published, 'event')}.`]);
}

/** Declares `belfry publish`. */
export function addPublish(program: Command): void {
  program
    .command('publish')
    .description("put a file's events into the outbox: all of them, or none")
    .argument('<file>', 'one event, an array or JSON Lines; "-" reads standard input')
    .jsonOption('print the count as JSON')
    .operate(publish);
}
