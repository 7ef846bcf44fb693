import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import type { Listing, ListOptions } from '../stored-events.js';

const NO_RECIPIENT: Listing = {
  outcome: 'no_recipient',
  none: 'No event that reached nobody is waiting to be replayed.',
  cause({ empty_roles, empty_groups }) {
    const empty = [
      ...(empty_roles ?? []).map((role) => `role ${role}`),
      ...(empty_groups ?? []).map((group) => `group ${group}`),
    ];
    return empty.length > 0 ? `No enabled member: ${empty.join(', ')}` : 'Nobody was named, or all were skipped.';
  },
  toJson: (event) => ({
    event_id: event.event_id,
    type: event.type,
    at: new Date(event.recorded_at),
    skipped: event.skipped,
    empty_roles: event.empty_roles ?? [],
    empty_groups: event.empty_groups ?? [],
    target_type: event.target_type,
    target_id: event.target_id,
  }),
};

async function list(operator: Operator, eventId: string | undefined, options: ListOptions): Promise<void> {
  const { listStoredEvents } = await import('../stored-events.js');
  await listStoredEvents(operator, NO_RECIPIENT, eventId, options);
}

/** Declares `belfry no-recipient`. */
export function addNoRecipient(program: Command): void {
  const noRecipient = program.command('no-recipient').description('look at the events that reached nobody');
  noRecipient
    .command('list')
    .description('list those that can still be replayed, oldest first; many are grouped')
    .selectionOptions()
    .jsonOption()
    .option('--each', 'one line for each, however many there are')
    .operate(list);
}
