import { UsageError } from '../../../shared/contract/errors.js';
import { outboxSetting } from '../../../shared/database/database.js';
import { migrateDown, migrateUp, printDown, printUp } from '../../../shared/database/migrate.js';
import { belfryMigrations, outboxMigrations } from '../../../shared/database/migration-files.js';
import { withDatabase } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printLines } from '../terminal.js';

interface Options {
  outboxOnly?: boolean;
  print?: boolean;
  yes?: boolean;
}

/** Runs `belfry migrate`. */
export async function migrate(direction: 'up' | 'down', options: Options): Promise<void> {
  const settings = operatorSettings();
  const up = direction === 'up';
  const sets = [outboxMigrations(settings.get('OUTBOX_SCHEMA')), ...(options.outboxOnly ? [] : [belfryMigrations()])];
  if (options.print) {
    process.stdout.write((up ? printUp : printDown)(sets));
    return;
  }
  if (!up && !options.yes)
    throw new UsageError('"migrate down" drops tables and what they hold: add --yes to confirm.');
  const setting = options.outboxOnly ? outboxSetting(settings) : 'DATABASE_URL';
  const names = await withDatabase(settings, setting, (database) => (up ? migrateUp : migrateDown)(database, sets));
  printLines(names.length > 0 ? names.map((name) => `${up ? 'Applied' : 'Reverted'} ${name}`) : ['Nothing to do.']);
}
