import type { Command } from 'commander';
import { limitOption, operatorOption } from './options.js';

/** Declares `belfry trace`. */
export function addTrace(program: Command): void {
  program
    .command('trace')
    .description('show what became of an event, of the events for a page, or of those for a person')
    .argument('[event_id]')
    .option('--target <type:id>', 'the events that lead to this page, such as refund_detail:1001')
    .option('--account <id>', "an account's recent events; it combines with --target")
    .option('--customer <id>', "a customer's recent events; it combines with --target")
    .addOption(limitOption('how many of the newest events to show', 50))
    .addOption(operatorOption())
    .option('--json', 'print JSON')
    .action(async (eventId, options) => (await import('../actions/trace.js')).trace(eventId, options));
}
