import type { Command } from 'commander';

/** Declares `belfry trace`. */
export function addTrace(program: Command): void {
  program
    .command('trace')
    .description('show where an event is, or how it ended')
    .argument('<event_id>')
    .option('--json', 'print JSON')
    .action(async (eventId, options) => (await import('../actions/trace.js')).trace(eventId, options));
}
