import { UsageError } from '../../../shared/contract/errors.js';
import { type Database, outboxSetting } from '../../../shared/postgres/client/database.js';
import { belfryMigrations, type MigrationSet, outboxMigrations } from '../../../shared/postgres/migrate/files.js';
import { migrateDown, migrateUp, nextStepDown, type Progress } from '../../../shared/postgres/migrate/migrate.js';
import { printDown, printUp } from '../../../shared/postgres/migrate/print.js';
import { withDatabase } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printLines } from '../terminal.js';

interface Options {
  outboxOnly?: boolean;
  print?: boolean;
  yes?: boolean;
}

async function askToConfirm(database: Database, sets: MigrationSet[]): Promise<void> {
  const step = await nextStepDown(database, sets);
  if (!step) return;
  throw new UsageError(
    `This would revert ${step.name}, and lose what its tables and columns hold: add --yes to confirm.`,
  );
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
  let changed = false;
  const progress: Progress = {
    done(name) {
      changed = true;
      printLines([`${up ? 'Applied' : 'Reverted'} ${name}`]);
    },
    waiting: (message) => process.stderr.write(`${message}\n`),
  };
  await withDatabase(settings, options.outboxOnly ? outboxSetting(settings) : 'DATABASE_URL', (database) => {
    if (up) return migrateUp(database, sets, progress);
    return options.yes ? migrateDown(database, sets, progress) : askToConfirm(database, sets);
  });
  if (!changed) printLines(['Nothing to do.']);
}
