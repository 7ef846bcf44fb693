import { toTargetId } from '../contract/ids.js';
import type { EntryTarget } from './entry.js';
import { entryFault } from './entry-fault.js';

/** The page that a notification leads to, as it is stored. */
export interface Reference {
  ref_type: string | null;
  ref_id: string | null;
  ref_key: string | null;
}

function readPart(target: EntryTarget, part: 'id' | 'key'): string | null {
  const value = target[part];
  if (value === undefined || value === null) return null;
  const id = toTargetId(value);
  if (id !== undefined) return id;
  throw entryFault(`gave a target.${part} that is not 1 to 128 letters, digits, "_", "." and "-"`);
}

/** Checks what an entry's `target` returned. */
export function readTarget(target: EntryTarget | null | undefined, targetTypes: ReadonlySet<string>): Reference {
  if (!target) return { ref_type: null, ref_id: null, ref_key: null };
  if (!targetTypes.has(target.type)) throw entryFault('gave a target.type that targetTypes does not declare');
  const reference = { ref_type: target.type, ref_id: readPart(target, 'id'), ref_key: readPart(target, 'key') };
  // A page that needs neither is named by its type alone.
  if (('id' in target || 'key' in target) && reference.ref_id === null && reference.ref_key === null) {
    throw entryFault('gave a target with neither an id nor a key');
  }
  return reference;
}
