import type { Command } from 'commander';
import { operatorOption } from './options.js';

const actions = (): Promise<typeof import('../actions/dead-letters.js')> => import('../actions/dead-letters.js');

function addSelection(command: Command, description: string): Command {
  return command
    .description(description)
    .argument('[event_id]')
    .option('--type <type>', 'all of this type')
    .option('--all', 'all of every type')
    .option('--json', 'print JSON');
}

/** Declares `belfry dead-letters`, `belfry no-recipient` and `belfry replay`. */
export function addDeadLetters(program: Command): void {
  const deadLetters = program.command('dead-letters').description('look at or discard the events that failed');
  addSelection(deadLetters.command('list'), 'list dead letters, oldest first; many are grouped by type and reason')
    .option('--each', 'one line for each, however many there are')
    .action(async (eventId, options) => (await actions()).list(eventId, options));
  addSelection(deadLetters.command('show'), 'print dead letters with their content, secrets masked').action(
    async (eventId, options) => (await actions()).show(eventId, options),
  );
  addSelection(deadLetters.command('discard'), 'give dead letters up for good')
    .addOption(operatorOption())
    .action(async (eventId, options) => (await actions()).discard(eventId, options));

  const noRecipient = program.command('no-recipient').description('look at the events that reached nobody');
  addSelection(noRecipient.command('list'), 'list those that can still be replayed, oldest first; many are grouped')
    .option('--each', 'one line for each, however many there are')
    .action(async (eventId, options) => (await import('../actions/no-recipient.js')).list(eventId, options));

  addSelection(program.command('replay'), 'send dead letters through again; by id, an event that reached nobody too')
    .option('--no-recipient', 'the events that reached nobody, instead of the dead letters')
    .addOption(operatorOption())
    .action(async (eventId, options) => (await import('../actions/replay.js')).replay(eventId, options));
}
