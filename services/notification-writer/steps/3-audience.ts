import { readDirectory } from '../../../shared/audience/directory.js';
import { findRecipients } from '../../../shared/audience/recipients.js';
import type { Queryable } from '../../../shared/postgres/client/database.js';
import type { AddressedEvent, NotificationEvent } from '../attempt.js';
import type { Failures } from '../failures.js';

/** Asks the directory whom each notification reaches. */
export async function address(
  database: Queryable,
  events: NotificationEvent[],
  failures: Failures,
): Promise<AddressedEvent[]> {
  const drafts = events.map((event) => event.draft);
  const directory = await readDirectory(database, drafts);
  const addressed: AddressedEvent[] = [];
  for (const { attempt, draft, text } of events) {
    try {
      addressed.push({ attempt, draft, text, recipients: findRecipients(attempt.message.type, draft, directory) });
    } catch (error) {
      failures.add(attempt, error, draft);
    }
  }
  return addressed;
}
