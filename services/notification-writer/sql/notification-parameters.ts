import { arrayParameter } from '../../../shared/postgres/client/array-parameter.js';
import type { AddressedEvent } from '../attempt.js';

const unlessEmpty = <Item>(list: readonly Item[]): readonly Item[] | undefined => (list.length > 0 ? list : undefined);

/** What most events do without, as JSON; null if this one does too. */
function extrasOf({ attempt: { message }, translations, recipients }: AddressedEvent): string | null {
  const { listed, large, skipped } = recipients;
  const mayReachNobody = listed.length === 0;
  const extras = JSON.stringify({
    subject: mayReachNobody ? message.subject : undefined,
    payload: mayReachNobody ? Buffer.from(message.payload).toString('base64') : undefined,
    translations,

    // Each has an item for every listed recipient.
    kinds: listed.some(({ kind }) => kind !== 'account') ? listed.map(({ kind }) => kind) : undefined,
    variants: translations && listed.map(({ variant }) => variant),
    muted: listed.some(({ muted }) => muted) ? listed.map(({ muted }) => muted) : undefined,

    group_keys: large?.keys,
    group_kinds: large?.kinds,
    left_out: large?.leftOut,
    mutable_type: large?.mutableType,

    skipped: unlessEmpty(skipped),
    inactive: skipped.filter(({ reason }) => reason !== 'excepted').length || undefined,
    empty_roles: unlessEmpty(recipients.emptyRoles),
    empty_groups: unlessEmpty(recipients.emptyGroups),
  });
  return extras === '{}' ? null : extras;
}

/**
 * The values of the statement that writes notifications: an array for each column, in its order. PostgreSQL reads
 * these in a third of the time that it takes for a JSON object for each event, which is a tenth of the whole write.
 */
export function toParameters(events: AddressedEvent[]): unknown[] {
  const columns: (string | number | boolean | null)[][] = [
    events.map(({ attempt }) => attempt.message.event_id),
    events.map(({ attempt }) => attempt.message.digest),
    events.map(({ attempt }) => attempt.message.type),
    events.map(({ attempt }) => attempt.number),
    events.map(({ attempt }) => attempt.published.at),
    events.map(({ attempt }) => attempt.published.seq),
    events.map(({ draft }) => draft.category),
    events.map(({ draft }) => draft.severity),
    events.map(({ text }) => text.title),
    events.map(({ text }) => text.body),
    events.map(({ draft }) => draft.ref_type),
    events.map(({ draft }) => draft.ref_id),
    events.map(({ draft }) => draft.ref_key),
    events.map(({ draft }) => draft.expires_at),
    events.map(({ draft }) => draft.thread),
    events.map(({ draft }) => draft.audited),
    // No id holds a control character, and of these JSON leaves only DEL unescaped.
    events.map(({ recipients }) => recipients.listed.map(({ id }) => id).join('\x7f')),
    events.map(extrasOf),
  ];
  return columns.map(arrayParameter);
}
