import type { Command } from 'commander';

/** Declares `belfry publish`. */
export function addPublish(program: Command): void {
  program
    .command('publish')
    .description("put a file's events into the outbox: all of them, or none")
    .argument('<file>', 'one event, an array or JSON Lines; "-" reads standard input')
    .option('--json', 'print the count as JSON')
    .action(async (file, options) => (await import('../actions/publish.js')).publish(file, options));
}
