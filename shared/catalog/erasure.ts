import type { RecipientKind } from '../contract/constants.js';
import { InvalidEventError } from '../contract/errors.js';
import { createReader } from './data.js';
import { field } from './field.js';

/** A person of whom nothing is to be kept, and who gets no more notifications. */
export interface Erasure {
  kind: 'erasure';
  recipient_kind: RecipientKind;
  id: string;
}

/** The fields of the events that erase a person, by type. */
export const ERASURE_FIELDS = {
  'directory.account.erased': { account_id: field.id() },
  'directory.customer.erased': { customer_id: field.id() },
};

type ErasureReader = (data: Record<string, unknown>) => Erasure;

/** An erasure cannot be taken back, so a field that may have been meant to narrow it is refused. */
function erasureReader(recipient_kind: RecipientKind, key: string): ErasureReader {
  const read = createReader({ [key]: field.id() });
  return (data) => {
    const id = read(data)[key] as string;
    const hasOtherField = Object.entries(data).some(([name, value]) => name !== key && value !== null);
    if (hasOtherField) throw new InvalidEventError(`data must have no field but ${key}.`);
    return { kind: 'erasure', recipient_kind, id };
  };
}

/** For each type of erasure, the function that reads its data or throws an `InvalidEventError`. */
export const ERASURE_READERS: Record<keyof typeof ERASURE_FIELDS, ErasureReader> = {
  'directory.account.erased': erasureReader('account', 'account_id'),
  'directory.customer.erased': erasureReader('personal_customer', 'customer_id'),
};
