import type { Queryable } from '../../postgres/client/database.js';
import type { LargeGroups, Recipient } from '../recipients.js';

const EXPAND_GROUPS = 'SELECT kind, id, variant, muted FROM unnest(belfry_recipients($1, $2, $3, $4))';

/** Lists whom the writer's statement would reach through an event's large groups. */
export function expandGroups(database: Queryable, groups: LargeGroups): Promise<Recipient[]> {
  return database.query<Recipient>(EXPAND_GROUPS, [groups.keys, groups.kinds, groups.leftOut, groups.mutableType]);
}
