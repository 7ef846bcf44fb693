import { UsageError } from '../../../shared/contract/errors.js';
import { outboxSetting } from '../../../shared/database/database.js';
import { outboxMigrations } from '../../../shared/database/migration-files.js';
import { insertRows } from '../../../shared/producer/outbox.js';
import { createEventCheck } from '../event-check.js';
import { readEventFile } from '../event-file.js';
import { splitEvents } from '../event-splitter.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

/** Runs `belfry publish`. */
export async function publish(file: string, options: { json?: boolean }): Promise<void> {
  const settings = operatorSettings();
  const schema = settings.get('OUTBOX_SCHEMA');
  const check = await createEventCheck(settings);
  const rows = Array.from(splitEvents(await readEventFile(file)), (event) => {
    const verdict = check(event);
    if ('reason' in verdict) throw new UsageError(`Line ${event.line}: ${verdict.reason} Nothing was published.`);
    return verdict.row;
  });
  await withSchema(
    settings,
    (database) => database.orm.em.fork().transactional((manager) => insertRows(manager, schema, rows)),
    outboxSetting(settings),
    outboxMigrations(schema),
  );
  printReport({ published: rows.length }, options, ({ published }) => [
    `Published ${published} ${published === 1 ? 'event' : 'events'}.`,
  ]);
}
