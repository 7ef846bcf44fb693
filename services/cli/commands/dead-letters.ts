import type { Command } from 'commander';

const actions = (): Promise<typeof import('../actions/dead-letters.js')> => import('../actions/dead-letters.js');

function selecting(command: Command, description: string): Command {
  return command
    .description(description)
    .argument('[event_id]')
    .option('--type <type>', 'every dead letter of this type')
    .option('--all', 'every dead letter')
    .option('--json', 'print JSON');
}

/** Declares `belfry dead-letters` and `belfry replay`. */
export function addDeadLetters(program: Command): void {
  const deadLetters = program.command('dead-letters').description('look at or discard the events that failed');
  selecting(deadLetters.command('list'), 'list dead letters with their reasons, oldest first').action(
    async (eventId, options) => (await actions()).list(eventId, options),
  );
  selecting(deadLetters.command('show'), 'print dead letters with their content, secrets masked').action(
    async (eventId, options) => (await actions()).show(eventId, options),
  );
  selecting(deadLetters.command('discard'), 'give dead letters up for good').action(async (eventId, options) =>
    (await actions()).discard(eventId, options),
  );
  selecting(
    program.command('replay'),
    'send dead letters through again; by id, an event that reached nobody too',
  ).action(async (eventId, options) => (await actions()).replay(eventId, options));
}
