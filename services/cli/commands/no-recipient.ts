import type { Command } from '../command.js';
import type { Listing } from '../stored-events.js';
import { addListAndDiscard } from './list-and-discard.js';

const NO_RECIPIENT: Listing = {
  outcome: 'no_recipient',
  none: 'No event that reached nobody is waiting to be replayed.',
  one: 'an event that reached nobody and can be replayed',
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

/** Declares `belfry no-recipient`. */
export function addNoRecipient(program: Command): void {
  const description = 'look at or discard the events that reached nobody, and can still be replayed';
  addListAndDiscard(program.command('no-recipient').description(description), NO_RECIPIENT);
}
