import { readDirectory } from '../audience/directory.js';
import { findRecipients } from '../audience/recipients.js';
import { expandGroups } from '../audience/sql/expand-groups.js';
import { parseVariant } from '../audience/variant.js';
import { DEAD_LETTER_TYPE } from '../contract/constants.js';
import { formatEvent, readEncoded } from '../contract/envelope.js';
import { encodeEvent } from '../producer/encode.js';
import { type Context, localeAndZone } from './context.js';
import { NotDueError } from './errors.js';
import type { Delivery } from './types.js';

/** What the writer would write for an event now. */
export async function* deliveries(context: Context, event: unknown): AsyncGenerator<Delivery> {
  const { database, defaults, interpreter } = context;
  const { event_id, type, data } = readEncoded(formatEvent(encodeEvent(event)));
  if (type === DEAD_LETTER_TYPE) return;
  const draft = interpreter(type, data);
  if (draft.kind !== 'notification') return;
  if (draft.deliverAt !== null && draft.deliverAt > Date.now()) throw new NotDueError(new Date(draft.deliverAt));
  const { listed, large } = findRecipients(type, draft, await readDirectory(database, [draft]));
  const recipients = large ? listed.concat(await expandGroups(database, large)) : listed;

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
