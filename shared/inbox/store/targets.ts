// For the host's own pages: the unread counts of a list of records, and reading one record's notifications.
import { TARGET_ID_PATTERN } from '../../contract/constants.js';
import type { Filters } from '../../contract/http.js';
import { createCell, type Watchable } from './cell.js';
import type { Source } from './source.js';
import type { Sync } from './sync.js';
import type { Id, TargetCounts } from './types.js';

const IDS_PER_REQUEST = 100;

/** Refuses what the server would, and an id that is unset or is a list, which could select other targets. */
function check(name: Id): string {
  if (TARGET_ID_PATTERN.test(`${name ?? ''}`)) return `${name}`;
  throw new TypeError(`"${name}" is not the type or id of a target.`);
}

/** Marks a target's notifications as read, and resolves to whether that was saved. */
export async function markTargetRead(sync: Sync, type: string, id: Id): Promise<boolean> {
  const filters: Filters = { tenant: sync.cell.getState().tenant, ref_type: check(type), ref_id: [check(id)] };
  return sync.write('all', (client) => client.readAll(filters)).then(Boolean, () => false);
}

/** The unread count of each target, which loads with every refresh while it has a subscriber. */
export function watchTargets(sync: Sync, type: string, givenIds: readonly Id[]): Watchable<TargetCounts> {
  const ref_type = check(type);
  const ids = givenIds.map(check);
  const none: TargetCounts = Object.fromEntries(ids.map((id) => [id, 0]));
  const source: Source = {
    load(client, accept) {
      const { tenant } = sync.cell.getState();
      const requests = [];
      for (let start = 0; start < ids.length; start += IDS_PER_REQUEST) {
        const ref_id = ids.slice(start, start + IDS_PER_REQUEST);
        requests.push(client.unreadCounts({ by: 'ref_id', tenant, ref_type, ref_id }));
      }
      return accept(Promise.all(requests), (answers) =>
        set({ ...none, ...Object.fromEntries(answers.flat().map(({ key, count }) => [key, count])) }),
      );
    },
    forget: () => set(none),
    snapshot: () => [ref_type, getState()],
  };
  const { getState, subscribe, set } = createCell(none, () => sync.watch(source));
  return { getState, subscribe };
}
