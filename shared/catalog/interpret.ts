import { InvalidEventError } from '../contract/errors.js';
import type { Catalog, Defaults } from './catalog.js';
import type { Shape, SystemType } from './data.js';
import { DIRECTORY_TYPES, type DirectoryChange, readSync, SYNC_TYPE, type Sync } from './directory.js';
import { createDrafter, type Draft } from './draft.js';
import { ERASURE_TYPES, type Erasure } from './erasure.js';
import { WITHDRAWAL_TYPE, type Withdrawal, withdrawalType } from './withdrawal.js';

export type { Audience } from './audience.js';
export type { DirectoryChange, MemberChange, RecipientChange, ShopChange } from './directory.js';
export type { Text } from './entry.js';
export type { Draft, Erasure, Withdrawal };

/** What an event asks for. */
export type Meaning = Draft | DirectoryChange | Sync | Erasure | Withdrawal;

/** Says what an event means. It throws nothing but an `InvalidEventError`. */
export type Interpreter = (type: string, data: Record<string, unknown>) => Meaning;

const PEOPLE_TYPES = { ...DIRECTORY_TYPES, ...ERASURE_TYPES };

/** The types that every installation has and that notify nobody, each with its name. */
export function systemTypesOf({ entries }: Catalog): [string, SystemType<Shape, Meaning>][] {
  return Object.entries({ ...PEOPLE_TYPES, [WITHDRAWAL_TYPE]: withdrawalType(new Set(entries.keys())) });
}

/** Whether events of this type feed the directory, erase a person or withdraw notifications. */
export function isSystemType(type: string): boolean {
  return Object.hasOwn(PEOPLE_TYPES, type) || type === SYNC_TYPE || type === WITHDRAWAL_TYPE;
}

/** Makes the one function that decides what an event is. */
export function createInterpreter(catalog: Catalog, defaults: Defaults = catalog.defaults): Interpreter {
  const readers = new Map(systemTypesOf(catalog).map(([type, { read }]) => [type, read]));
  readers.set(SYNC_TYPE, readSync);
  for (const [type, entry] of catalog.entries) readers.set(type, createDrafter(entry, catalog, defaults));
  return (type, data) => {
    const read = readers.get(type);
    if (!read) throw new InvalidEventError('type is unknown: it is not in the catalog.');
    return read(data);
  };
}
