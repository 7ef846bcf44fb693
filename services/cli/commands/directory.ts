import type { Command } from 'commander';

const VERBS = {
  show: 'print the latest snapshot of an account, a shop or a customer',
  forget: 'remove a snapshot, such as one with a wrong version, so that any version is taken next',
} as const;

/** Declares `belfry directory`. */
export function addDirectory(program: Command): void {
  const directory = program.command('directory').description('show or forget what Belfry knows of a recipient');
  for (const verb of ['show', 'forget'] as const) {
    directory
      .command(verb)
      .description(VERBS[verb])
      .option('--account <id>', 'a back-office account')
      .option('--shop <id>', 'a shop')
      .option('--customer <id>', 'a customer')
      .option('--json', 'print JSON')
      .action(async (options) => (await import('../actions/directory.js'))[verb](options));
  }
}
