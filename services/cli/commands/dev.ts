import type { Command } from '../command.js';

/** Declares `belfry dev`. */
export function addDev(program: Command): void {
  program
    .command('dev')
    .description('run everything on this machine, with a private PostgreSQL and NATS, until Ctrl-C')
    .option('--port <port>', "the API's port; 0 picks a free one (default: PORT, or 3000)")
    .option('--data-dir <dir>', 'where data and secrets are kept between runs', '.belfry')
    .option('--no-demo', 'leave out the demo, so that your own service answers the access checks')
    .jsonOption('once ready, print the addresses as one line of JSON; all else goes to standard error')
    .action(async (options) => (await import('../dev/start.js')).dev(options));
}
