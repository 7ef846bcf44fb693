import type { Command } from 'commander';
import { operatorOption } from './options.js';

/** Declares `belfry erase`. */
export function addErase(program: Command): void {
  program
    .command('erase')
    .description("delete a person's notifications, preferences, memberships and directory details, and stop new ones")
    .option('--account <id>', 'a back-office account')
    .option('--customer <id>', 'a customer')
    .option('--yes', 'do it; without this, only say what would be deleted')
    .addOption(operatorOption())
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../actions/erase.js')).erase(options));
}
