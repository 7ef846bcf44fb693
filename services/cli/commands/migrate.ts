import { Argument, type Command } from 'commander';

/** Declares `belfry migrate`. */
export function addMigrate(program: Command): void {
  program
    .command('migrate')
    .description("create or upgrade Belfry's tables and the outbox")
    .addArgument(new Argument('[direction]', 'down reverts one migration').choices(['up', 'down']).default('up'))
    .option('--outbox-only', 'only the outbox, in OUTBOX_DATABASE_URL')
    .option('--print', 'print the SQL of all migrations for your own tool, and change nothing')
    .option('--yes', 'confirm "down", which drops tables and what they hold')
    .action(async (direction, options) => (await import('../actions/migrate.js')).migrate(direction, options));
}
