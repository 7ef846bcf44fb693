import type { Command } from 'commander';
import { limitOption, operatorOption } from './options.js';

function addSubcommand(directory: Command, name: string, description: string): Command {
  return directory
    .command(name)
    .description(description)
    .option('--account <id>', 'a back-office account')
    .option('--customer <id>', 'a customer')
    .option('--shop <id>', 'a shop')
    .option('--json', 'print JSON');
}

/** Declares `belfry directory`. */
export function addDirectory(program: Command): void {
  const directory = program.command('directory').description('show or forget what Belfry knows of a recipient');
  addSubcommand(directory, 'show', 'print an account, a customer or a shop, or the members of a role or a group')
    .option('--role <name>', 'the members of a role')
    .option('--group <name>', 'the members of a group')
    .addOption(limitOption('how many members, or groups and shops of a person, to list', 100))
    .action(async (options) => (await import('../actions/directory-show.js')).show(options));
  addSubcommand(directory, 'forget', 'remove a snapshot, such as one with a wrong version, so that any version is next')
    .option('--group <name>', "with --account or --customer: only that person's membership of this group")
    .option('--yes', 'also if the person is disabled, deleted or erased, and so would be notified again')
    .addOption(operatorOption())
    .action(async (options) => (await import('../actions/directory-forget.js')).forget(options));
}
