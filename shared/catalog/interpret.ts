import { InvalidEventError } from '../contract/errors.js';
import type { Catalog, Defaults } from './catalog.js';
import { DIRECTORY_FIELDS, DIRECTORY_READERS, type DirectoryChange } from './directory.js';
import { createDrafter, type Draft } from './draft.js';
import { ERASURE_FIELDS, ERASURE_READERS, type Erasure } from './erasure.js';
import { readWithdrawal, WITHDRAWAL_FIELDS, WITHDRAWAL_TYPE, type Withdrawal } from './withdrawal.js';

export type { Audience } from './audience.js';
export type { DirectoryChange, MemberChange, RecipientChange, ShopChange } from './directory.js';
export type { Text } from './entry.js';
export type { Draft, Erasure, Withdrawal };

/** What an event asks for. */
export type Meaning = Draft | DirectoryChange | Erasure | Withdrawal;

/** Says what an event means. It throws nothing but an `InvalidEventError`. */
export type Interpreter = (type: string, data: Record<string, unknown>) => Meaning;

/** The fields of the types that every installation has and that notify nobody, by type. */
export const SYSTEM_FIELDS = { ...DIRECTORY_FIELDS, ...ERASURE_FIELDS, [WITHDRAWAL_TYPE]: WITHDRAWAL_FIELDS };

/** Whether events of this type feed the directory, erase a person or withdraw notifications. */
export function isSystemType(type: string): boolean {
  return Object.hasOwn(SYSTEM_FIELDS, type);
}

/** Makes the one function that decides what an event is. */
export function createInterpreter(catalog: Catalog, defaults: Defaults = catalog.defaults): Interpreter {
  const readers = new Map<string, (data: Record<string, unknown>) => Meaning>(
    Object.entries({ ...DIRECTORY_READERS, ...ERASURE_READERS }),
  );
  readers.set(WITHDRAWAL_TYPE, (data) => readWithdrawal(data, catalog.entries));
  for (const [type, entry] of catalog.entries) readers.set(type, createDrafter(entry, catalog, defaults));
  return (type, data) => {
    const read = readers.get(type);
    if (!read) throw new InvalidEventError('type is unknown: it is not in the catalog.');
    return read(data);
  };
}
