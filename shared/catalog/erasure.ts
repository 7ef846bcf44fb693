import type { RecipientKind } from '../contract/constants.js';
import { InvalidEventError } from '../contract/errors.js';
import { createReader, jsonSchemaOf, type SystemType } from './data.js';
import { type Field, field, type Id } from './field.js';

/** A person of whom nothing is to be kept, and who gets no more notifications. */
export interface Erasure {
  kind: 'erasure';
  recipient_kind: RecipientKind;
  id: string;
}

/** An erasure cannot be taken back, so a field that may have been meant to narrow it is refused. */
function erasureType<Key extends string>(
  recipient_kind: RecipientKind,
  key: Key,
): SystemType<Record<Key, Field<string, Id>>, Erasure> {
  const fields = { [key]: field.id() };
  const read = createReader(fields);
  return {
    fields: fields as Record<Key, Field<string, Id>>,
    read(data) {
      const id = read(data)[key] as string;
      const hasOtherField = Object.entries(data).some(([name, value]) => name !== key && value !== null);
      if (hasOtherField) throw new InvalidEventError(`data must have no field but ${key}.`);
      return { kind: 'erasure', recipient_kind, id };
    },
    schema: () => ({ ...jsonSchemaOf(fields), additionalProperties: { type: 'null' } }),
  };
}

/** The events that erase a person, by type. */
export const ERASURE_TYPES = {
  'directory.account.erased': erasureType('account', 'account_id'),
  'directory.customer.erased': erasureType('personal_customer', 'customer_id'),
};

/** Whether events of this type erase a person. */
export function isErasureType(type: string | null): boolean {
  return Object.hasOwn(ERASURE_TYPES, type ?? '');
}
