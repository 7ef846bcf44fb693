// An event that has waited is written in parts if it names a large group. Each part is a range of people's keys, and
// asks the directory anew. So everybody is considered once, and an erasure between two parts holds for the second.
import type { Draft } from '../catalog/interpret.js';
import type { Queryable } from '../postgres/client/database.js';
import { type Group, groupKeys, MAX_LISTED_MEMBERS, readPeople } from './directory.js';
import { findRecipients, type Recipients } from './recipients.js';
import { listMembers, type Member, personKey } from './sql/look-up-groups.js';

/** Which part of an event is wanted. */
export interface PartQuery {
  type: string;
  draft: Draft;
  /** The event's recipients, with its large groups neither listed nor counted. */
  whole: Recipients;
  /** The key at which the last part ended. */
  after: string | undefined;
  /** About how many people it should have. */
  size: number;
}

/** As PostgreSQL's "C" collation. JavaScript's own order differs for characters beyond U+FFFF. */
const compareKeys = (one: string, other: string): number => Buffer.compare(Buffer.from(one), Buffer.from(other));

/** The members up to a key. They are in order, so only the last ones need comparing. */
function cutOff(members: Member[], upTo: string | undefined): Member[] {
  if (upTo === undefined) return members;
  return members.slice(0, members.findLastIndex((member) => compareKeys(personKey(member), upTo) <= 0) + 1);
}

/** The recipients of an event's next part, all listed. */
export async function findPart(database: Queryable, query: PartQuery): Promise<Recipients> {
  const { type, draft, whole, after, size } = query;
  const limit = Math.max(Math.ceil(size / (whole.large?.keys.length ?? 1)), MAX_LISTED_MEMBERS);
  const pages = await listMembers(database, groupKeys(draft.audience), { limit, after });
  // The part ends where the first of the groups may go on.
  const ends = [...pages.values()].flatMap((members) => members.slice(limit - 1).map(personKey));
  const [upTo] = ends.sort(compareKeys);
  const groups = new Map(
    [...pages].map(([key, members]): [string, Group] => [key, { members: cutOff(members, upTo) }]),
  );

  const isInPart = (person: Member): boolean =>
    (after === undefined || compareKeys(personKey(person), after) > 0) &&
    (upTo === undefined || compareKeys(personKey(person), upTo) <= 0);
  const { accounts, customers } = draft.audience;
  const audience = {
    ...draft.audience,
    accounts: accounts.filter((id) => isInPart({ kind: 'account', id })),
    customers: customers.filter((id) => isInPart({ kind: 'personal_customer', id })),
  };
  const ofPart = { ...draft, audience };
  const people = await readPeople(database, [ofPart], groups);
  const { listed, variants } = findRecipients(type, ofPart, { groups, people, erasedTenants: [] });
  return { ...whole, listed, variants, large: undefined, size: listed.length, upTo };
}
