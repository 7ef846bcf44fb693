import { categoriesSeenBy } from '../audience/shown.js';
import { lookUpPeople } from '../audience/sql/look-up-people.js';
import { toInstant, toStorableTime } from '../catalog/time.js';
import { RECIPIENT_KINDS } from '../contract/constants.js';
import { type Context, localeAndZone } from './context.js';
import { countRows, newestRows, nextPeople, PAGE_SIZE, type UnreadRow, type UnreadScope } from './sql/unread-rows.js';
import type { Span, Unread, UnreadItem } from './types.js';

function readTime(span: Span | undefined, name: keyof Span): string {
  const instant = toInstant(span?.[name]);
  if (instant !== undefined) return toStorableTime(instant);
  throw new TypeError(`unread() needs "${name}": a Date, or a time with an offset such as 2027-01-02T00:00:00Z.`);
}

function toItem({ recipient_id: _, tenant, details, ...row }: UnreadRow): UnreadItem {
  const item: Record<string, unknown> = row;
  item.created_at = toStorableTime(toInstant(row.created_at) as number);
  if (tenant !== null) item.tenant = tenant;
  if (details !== null) item.details = details;
  return item as UnreadItem;
}

function groupByPerson(rows: UnreadRow[]): Map<string, UnreadRow[]> {
  const groups = new Map<string, UnreadRow[]>();
  for (const row of rows) {
    const group = groups.get(row.recipient_id);
    if (group) group.push(row);
    else groups.set(row.recipient_id, [row]);
  }
  return groups;
}

/** The scope of what follows one person's page, if anything can. */
function scopeAfter(page: UnreadRow[], scope: UnreadScope): UnreadScope | undefined {
  const last = page[PAGE_SIZE - 1];
  return last && { ...scope, before: last };
}

async function* itemsOf({ database }: Context, person: string, first?: UnreadScope): AsyncGenerator<UnreadItem> {
  for (let scope = first; scope; ) {
    const page = await newestRows(database, scope, [person]);
    yield* page.map(toItem);
    scope = scopeAfter(page, scope);
  }
}

async function* unreadAmong(context: Context, scope: UnreadScope, people: string[]): AsyncGenerator<Unread> {
  const { database, defaults } = context;
  const pages = groupByPerson(await newestRows(database, scope, people));
  const found = await lookUpPeople(database, [...pages.keys()], false);
  const special = new Map(found.filter(({ kind }) => kind === scope.kind).map((person) => [person.id, person]));
  for (const [id, page] of pages) {
    const person = special.get(id);
    if (person?.inactive) continue;
    const rest = scopeAfter(page, scope);
    yield {
      recipient_kind: scope.kind,
      recipient_id: id,
      ...localeAndZone(person?.variant ?? null, defaults),
      count: page.length + (rest ? await countRows(database, rest, id) : 0),
      items: page.map(toItem),
      older: () => itemsOf(context, id, rest),
    };
  }
}

/** Walks the unread rows once, some people at a time. Each statement has ended before anything is yielded. */
export async function* unread(context: Context, span: Span): AsyncGenerator<Unread> {
  const { database, catalog } = context;
  const [from, to] = [readTime(span, 'from'), readTime(span, 'to')];
  if (from > to) throw new RangeError('unread() was given a "from" that is after its "to".');
  // No row of that very moment has a lower id.
  const before = { created_at: to, id: '0' };
  for (const kind of RECIPIENT_KINDS) {
    const scope = { kind, categories: categoriesSeenBy(kind, catalog), from, before };
    let people = await nextPeople(database, kind, '');
    while (people.length > 0) {
      yield* unreadAmong(context, scope, people);
      people = await nextPeople(database, kind, people.at(-1) as string);
    }
  }
}
