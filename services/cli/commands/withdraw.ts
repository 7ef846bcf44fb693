import type { Command } from 'commander';
import { operatorOption } from './options.js';

/** Declares `belfry withdraw`. */
export function addWithdraw(program: Command): void {
  program
    .command('withdraw')
    .description("hide an event's notifications from every recipient, for good")
    .argument('<event_id>')
    .addOption(operatorOption())
    .option('--json', 'print JSON')
    .action(async (eventId, options) => (await import('../actions/withdraw.js')).withdraw(eventId, options));
}
