import { type Directory, readDirectory } from '../../../shared/audience/directory.js';
import { findRecipients } from '../../../shared/audience/recipients.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { AddressedEvent, NotificationEvent } from '../attempt.js';
import type { Failures } from '../failures.js';

/** A part takes no further event once it has this many rows. */
const ROWS_PER_PART = 2500;

function* intoParts(
  directory: Directory,
  events: NotificationEvent[],
  failures: Failures,
): Generator<AddressedEvent[]> {
  let part: AddressedEvent[] = [];
  let rows = 0;
  for (const { attempt, draft, text } of events) {
    try {
      const recipients = findRecipients(attempt.message.type, draft, directory);
      part.push({ attempt, draft, text, recipients });
      rows += recipients.size;
    } catch (error) {
      failures.add(attempt, error, draft);
    }
    if (rows < ROWS_PER_PART) continue;
    yield part;
    part = [];
    rows = 0;
  }
  if (part.length > 0) yield part;
}

/**
 * Asks the directory whom each notification reaches, and gives them in parts of one statement each. A part is worked
 * out when it is asked for, so a batch's recipients and translations are never all in memory. No event is divided.
 */
export async function address(
  database: Queryable,
  events: NotificationEvent[],
  failures: Failures,
): Promise<Iterable<AddressedEvent[]>> {
  const drafts = events.map((event) => event.draft);
  return intoParts(await readDirectory(database, drafts), events, failures);
}
