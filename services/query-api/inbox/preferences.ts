import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import { Preference } from '../../../shared/postgres/entities/index.js';
import { ApiError } from '../api-error.js';
import { entriesFor, type FamilyScope, type Recipient } from './family-scope.js';

/** The types that a recipient has muted. */
export interface PreferenceQueries {
  /** Gives them sorted. A type that can no longer be muted is left out, so the answer can always be sent back. */
  preferences(recipient: Recipient): Promise<string[]>;
  /** Replaces them, and gives them as stored. It throws an `ApiError` for a type that this family cannot mute. */
  setPreferences(recipient: Recipient, types: readonly string[]): Promise<string[]>;
}

/** Makes the queries of one family's preferences. */
export function createPreferences(database: Database, scope: FamilyScope, catalog: Catalog): PreferenceQueries {
  const mutable = new Set(entriesFor(scope, catalog).flatMap(([type, entry]) => (entry.canMute ? [type] : [])));
  const canMute = (type: string): boolean => mutable.has(type);
  const ownerOf = ({ kind, id }: Recipient) => ({ recipient_kind: kind, recipient_id: id });

  return {
    async preferences(recipient) {
      const stored = await database.read((em) => em.findOne(Preference, ownerOf(recipient)));
      return stored?.muted_types.filter(canMute) ?? [];
    },
    async setPreferences(recipient, types) {
      const refused = types.find((type) => !canMute(type));
      if (refused !== undefined) {
        const message = `muted_types must have only types that can be muted, and ${refused} cannot be.`;
        throw new ApiError('invalid_parameter', { message });
      }
      const owner = ownerOf(recipient);
      const muted_types = [...new Set(types)].sort();
      return database.transaction(async (em) => {
        // Someone who mutes nothing has no row, which the writer would have to read for every notification.
        if (muted_types.length === 0) {
          await em.nativeDelete(Preference, owner);
          return [];
        }
        const insert = em.qb(Preference).insert({ ...owner, muted_types, updated_at: new Date() });
        const { affectedRows } = await insert.onConflict(['recipient_id', 'recipient_kind']).merge().execute('run');
        // A trigger drops the row of an erased person.
        return affectedRows > 0 ? muted_types : [];
      });
    },
  };
}
