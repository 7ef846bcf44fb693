import { readDirectory } from '../audience/directory.js';
import { findRecipients, type Recipient } from '../audience/recipients.js';
import { expandGroups } from '../audience/sql/expand-groups.js';
import { personKey } from '../audience/sql/look-up-groups.js';
import { lookUpSelected } from '../audience/sql/look-up-selected.js';
import { parseVariant } from '../audience/variant.js';
import type { Draft } from '../catalog/interpret.js';
import { DEAD_LETTER_TYPE, EVENT_SUBJECT_PREFIX } from '../contract/constants.js';
import { formatEvent, readEncoded } from '../contract/envelope.js';
import { type Published, type ReadableMessage, readMessage } from '../contract/message.js';
import type { Queryable } from '../postgres/client/database.js';
import { encodeEvent } from '../producer/encode.js';
import { type Context, localeAndZone } from './context.js';
import { NotDueError } from './errors.js';
import { lookUpOutcome, type Recorded } from './sql/look-up-outcome.js';
import type { Delivery } from './types.js';

/** The place of an event that the writer has not come to: after every stored selector, so only its id can select it. */
const UNRECORDED: Published = { at: Date.UTC(9999, 0), seq: 0 };

/** Reads an event as the writer will, or throws an `InvalidEventError`. */
function toMessage(event: unknown): ReadableMessage {
  const json = formatEvent(encodeEvent(event));
  const { type } = readEncoded(json);
  return readMessage(EVENT_SUBJECT_PREFIX + type, Buffer.from(json)) as ReadableMessage;
}

/** An event's recipients, without those whom a withdrawal or a resolution has selected. */
async function remainingRecipients(
  database: Queryable,
  { event_id, type }: ReadableMessage,
  draft: Draft,
  recorded: Recorded | undefined,
): Promise<Recipient[]> {
  if (recorded?.outcome === 'cancelled' || recorded?.outcome === 'discarded') return [];
  const published = recorded?.published ?? UNRECORDED;
  const [selected] = await lookUpSelected(database, [{ event_id, type, draft, published }]);
  if (selected?.everybody) return [];

  const directory = await readDirectory(database, [draft], { countsLargeGroups: false });
  const { listed, large } = findRecipients(type, draft, directory);
  const recipients = large ? listed.concat(await expandGroups(database, large)) : listed;
  const leftOut = new Set(selected?.people);
  return recipients.filter((recipient) => !leftOut.has(personKey(recipient)));
}

/** What the writer would write for an event now, for those who still need to be told. */
export async function* deliveries(context: Context, event: unknown): AsyncGenerator<Delivery> {
  const { database, defaults, interpreter } = context;
  const message = toMessage(event);
  const { event_id, type, data } = message;
  if (type === DEAD_LETTER_TYPE) return;
  const draft = interpreter(type, data);
  if (draft.kind !== 'notification') return;
  const recorded = await lookUpOutcome(database, message);
  // The writer's time counts once it has one, since an entry may read the clock.
  const dueAt = recorded?.is_reminder ? (recorded.due_at ?? 0) : draft.deliverAt;
  if (dueAt !== null) {
    if (dueAt > Date.now()) throw new NotDueError(new Date(dueAt));
    if (draft.expires_at !== null && Date.parse(draft.expires_at) <= Date.now()) return;
  }
  const recipients = await remainingRecipients(database, message, draft, recorded);

  const wordings = new Map<string | null, Pick<Delivery, 'locale' | 'time_zone' | 'title' | 'body'>>();
  for (const variant of new Set([null, ...recipients.map((recipient) => recipient.variant)])) {
    const { locale, timeZone } = parseVariant(variant);
    wordings.set(variant, { ...localeAndZone(variant, defaults), ...draft.text(locale, timeZone) });
  }

  const { category, severity, ref_type, ref_id, ref_key, expires_at, tenant, details } = draft;
  const optional = { ...(tenant && { tenant }), ...(details && { details }) };
  const common = { event_id, type, category, severity, ref_type, ref_id, ref_key, expires_at, ...optional };
  for (const { kind, id, variant, muted } of recipients) {
    yield { ...common, recipient_kind: kind, recipient_id: id, muted, ...wordings.get(variant) } as Delivery;
  }
}
