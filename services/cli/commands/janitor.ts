import { type Command, Option } from 'commander';

/** Declares `belfry janitor`. */
export function addJanitor(program: Command): void {
  program
    .command('janitor')
    .description('delete what is past its retention, on JANITOR_SCHEDULE until SIGTERM')
    .option('--once', 'run one pass now, and exit')
    .addOption(new Option('--dry-run', 'count what one pass would delete, and change nothing').implies({ once: true }))
    .option('--json', 'report that pass as JSON')
    .action(async (options) => (await import('../actions/janitor.js')).janitor(options));
}
