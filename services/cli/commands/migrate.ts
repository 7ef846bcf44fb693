import { Argument } from 'commander';
import { UsageError } from '../../../shared/contract/errors.js';
import { belfryMigrations, outboxMigrations } from '../../../shared/postgres/migrate/files.js';
import type { Progress } from '../../../shared/postgres/migrate/migrate.js';
import { printDown, printUp } from '../../../shared/postgres/migrate/print.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';

interface Options {
  outboxOnly?: boolean;
  print?: boolean;
  yes?: boolean;
}

async function migrate(operator: Operator, direction: 'up' | 'down', options: Options): Promise<void> {
  const { settings, terminal } = operator;
  const up = direction === 'up';
  const sets = [outboxMigrations(settings.get('OUTBOX_SCHEMA')), ...(options.outboxOnly ? [] : [belfryMigrations()])];
  if (options.print) {
    terminal.stdout.write((up ? printUp : printDown)(sets));
    return;
  }
  const { migrateDown, migrateUp, nextStepDown } = await import('../../../shared/postgres/migrate/migrate.js');
  const database = await operator.connect(options.outboxOnly ? 'outbox' : 'belfry');
  let changed = false;
  const progress: Progress = {
    done(name) {
      changed = true;
      operator.printLines([`${up ? 'Applied' : 'Reverted'} ${name}`]);
    },
    waiting: (message) => terminal.stderr.write(`${message}\n`),
  };
  if (up) await migrateUp(database, sets, progress);
  else if (options.yes) await migrateDown(database, sets, progress);
  else {
    const step = await nextStepDown(database, sets);
    const loss = 'and lose what its tables and columns hold';
    if (step) throw new UsageError(`This would revert ${step.name}, ${loss}: add --yes to confirm.`);
  }
  if (!changed) operator.printLines(['Nothing to do.']);
}

/** Declares `belfry migrate`. */
export function addMigrate(program: Command): void {
  program
    .command('migrate')
    .description("create or upgrade Belfry's tables and the outbox")
    .addArgument(new Argument('[direction]', 'down reverts one migration').choices(['up', 'down']).default('up'))
    .option('--outbox-only', 'only the outbox, in OUTBOX_DATABASE_URL')
    .option('--print', 'print the SQL of all migrations for your own tool, and change nothing')
    .option('--yes', 'confirm "down", which drops tables and what they hold')
    .operate(migrate);
}
