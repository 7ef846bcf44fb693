import { type Command, Option } from 'commander';

/** Declares `belfry token`. */
export function addToken(program: Command): void {
  program
    .command('token')
    .description('print a token, good for an hour, for trying the API where a shared secret is set')
    .addOption(new Option('--account <id>', 'for this back-office account').conflicts('customer'))
    .option('--customer <id>', 'for this personal customer')
    .action(async (options) => (await import('../actions/token.js')).token(options));
}
