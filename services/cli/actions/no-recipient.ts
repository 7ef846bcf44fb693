import { type Listing, type ListOptions, listStoredEvents } from '../stored-event-list.js';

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

/** Runs `belfry no-recipient list`. */
export function list(eventId: string | undefined, options: ListOptions): Promise<void> {
  return listStoredEvents(NO_RECIPIENT, eventId, options);
}
