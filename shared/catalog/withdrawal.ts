import { LIMITS } from '../contract/constants.js';
import { isEventId } from '../contract/envelope.js';
import { InvalidEventError } from '../contract/errors.js';
import { createReader, jsonSchemaOf, type SystemType, withField } from './data.js';
import { field } from './field.js';
import { type JsonSchema, printable } from './field-schemas.js';

/** The type of the event that withdraws notifications. */
export const WITHDRAWAL_TYPE = 'notification.withdrawn';

/** What is to be hidden: one event's notifications, or the earlier ones of one type and target. */
export type Withdrawal =
  { kind: 'withdrawal'; event_id: string } | { kind: 'withdrawal'; type: string; target_id: string };

/** A withdrawal's fields. It has either the first or the other two. */
const fields = {
  event_id: field.verbatim().optional(),
  type: field.verbatim().optional(),
  target_id: field.targetId().optional(),
};

const read = createReader(fields);

function readWithdrawal(data: Record<string, unknown>, types: ReadonlySet<unknown>): Withdrawal {
  const { event_id, type, target_id } = read(data);
  const namesEvent = event_id !== undefined;
  const namesTarget = type !== undefined || target_id !== undefined;
  if (namesEvent === namesTarget) {
    throw new InvalidEventError('data must have either event_id, or type and target_id, but not both.');
  }
  if (namesEvent) {
    if (isEventId(data.event_id)) return { kind: 'withdrawal', event_id: data.event_id };
    throw new InvalidEventError("data.event_id must be an event's id: a string of 1 to 200 printable characters.");
  }
  if (type === undefined) throw new InvalidEventError('data.type is missing.');
  if (target_id === undefined) throw new InvalidEventError('data.target_id is missing.');
  if (!types.has(data.type))
    throw new InvalidEventError('data.type is unknown: it is not an event type of the catalog.');
  return { kind: 'withdrawal', type, target_id };
}

function withdrawalSchema(types: ReadonlySet<string>): JsonSchema {
  const has = (name: keyof typeof fields): JsonSchema => withField(fields, name);
  const ofEvent = {
    properties: { event_id: { type: 'string', pattern: printable(LIMITS.eventIdLength) } },
    allOf: [has('event_id'), { not: has('type') }, { not: has('target_id') }],
  };
  const ofTarget = {
    // An enum must not be empty, as a catalog may be.
    properties: { type: types.size > 0 && { enum: [...types] } },
    allOf: [has('type'), has('target_id'), { not: has('event_id') }],
  };
  return { ...jsonSchemaOf(fields), anyOf: [ofEvent, ofTarget] };
}

/** The event that withdraws notifications, for a catalog that has these types of notification. */
export function withdrawalType(types: ReadonlySet<string>): SystemType<typeof fields, Withdrawal> {
  return { fields, read: (data) => readWithdrawal(data, types), schema: () => withdrawalSchema(types) };
}
