import type { Command } from 'commander';

/** Declares `belfry status`. */
export function addStatus(program: Command): void {
  program
    .command('status')
    .description("show each outbox and its relay, the consumer's lag, dead letters and the last janitor run")
    .option('--json', 'print JSON')
    .option('--check', 'exit with 1 when something needs a person')
    .action(async (options) => (await import('../actions/status.js')).status(options));
}
