import type { EntityManager } from '@mikro-orm/postgresql';
import type { DirectoryRecipient } from '../../../shared/postgres/entities/index.js';
import { type Command, checkOneOf, loadEntities } from '../command.js';
import type { Operator } from '../operator.js';
import { type Person, type PersonOptions, personName, readMemberships, readPerson, stateOf } from '../person.js';
import { counted } from '../terminal.js';

interface Options extends PersonOptions {
  shop?: string;
  role?: string;
  group?: string;
  limit: number;
}

/** What `--json` prints, and the same for people. */
interface Shown {
  report: object;
  lines: string[];
}

function fieldLines(fields: object): string[] {
  return Object.entries(fields).map(([field, value]) => `${field}: ${JSON.stringify(value)}`);
}

/** Why parts of a person's snapshot have no effect. Release 0.2.0 stored some unusable values as they came. */
async function unusableIn({ unusable, locale, time_zone }: DirectoryRecipient): Promise<string[]> {
  const { LOCALE_RULE, toLocale } = await import('../../../shared/catalog/locale.js');
  const { TIME_ZONE_RULE, toTimeZone } = await import('../../../shared/catalog/time-zone.js');
  const reasons = [...(unusable ?? [])];
  if (locale && !toLocale(locale)) reasons.push(`data.locale ${LOCALE_RULE}.`);
  if (time_zone && !toTimeZone(time_zone)) reasons.push(`data.time_zone ${TIME_ZONE_RULE}.`);
  return reasons;
}

async function showPerson(em: EntityManager, person: Person, limit: number): Promise<Shown> {
  const { DirectoryRecipient } = await loadEntities();
  const snapshot = await em.findOne(DirectoryRecipient, person);
  const groups = await readMemberships(em, person, 'group', limit);
  const shops = await readMemberships(em, person, 'shop', limit);
  const memberships = { groups: groups.names, group_count: groups.total, shops: shops.names, shop_count: shops.total };
  if (snapshot) {
    const { published_at, published_seq, unusable: _, ...details } = snapshot;
    const fields = { ...details, erased: stateOf(snapshot) === 'erased', ...memberships };
    const unusable = await unusableIn(snapshot);
    return {
      report: { known: true, ...fields, ...(unusable.length > 0 && { unusable }) },
      lines: [...fieldLines(fields), ...unusable.map((reason) => `unusable: ${reason}`)],
    };
  }
  if (groups.total + shops.total === 0) {
    return { report: { known: false }, lines: [`The directory has never heard of ${personName(person)}.`] };
  }
  return {
    report: { known: false, ...memberships },
    lines: [`The directory has no snapshot of ${personName(person)}.`, ...fieldLines(memberships)],
  };
}

async function showShop(em: EntityManager, id: string): Promise<Shown> {
  const { DirectoryShop } = await loadEntities();
  const shop = await em.findOne(DirectoryShop, { id });
  if (!shop) return { report: { known: false }, lines: [`The directory has never heard of shop ${id}.`] };
  const { published_at, published_seq, ...fields } = shop;
  return { report: { known: true, ...fields }, lines: fieldLines(fields) };
}

async function showMembers(em: EntityManager, of: 'role' | 'group', name: string, limit: number): Promise<Shown> {
  const { DirectoryMember, DirectoryRecipient } = await loadEntities();
  const [rows, total] = await em.findAndCount(
    DirectoryMember,
    { group_key: `${of}:${name}`, member: true },
    { limit, orderBy: { kind: 'asc', id: 'asc' } },
  );
  const snapshots = await em.find(DirectoryRecipient, {
    kind: [...new Set(rows.map((row) => row.kind))],
    id: rows.map((row) => row.id),
  });
  const byName = new Map(snapshots.map((snapshot) => [personName(snapshot), snapshot]));
  const members = rows.map(({ kind, id }) => ({ kind, id, state: stateOf(byName.get(personName({ kind, id }))) }));
  return {
    report: { [of]: name, total, members },
    lines: [
      `The ${of} ${name} has ${counted(total, 'member')}.`,
      ...members.map(
        (member) => `  ${personName(member)}: ${member.state === 'unknown' ? 'no snapshot' : member.state}`,
      ),
      ...(total > limit ? [`These are the first ${limit}; --limit shows more.`] : []),
    ],
  };
}

async function show(operator: Operator, options: Options): Promise<void> {
  const { shop, role, group = '', limit } = options;
  const person = readPerson(options);
  checkOneOf(options, 'account', 'customer', 'shop', 'role', 'group');
  const { report, lines } = await operator.read((em) => {
    if (person) return showPerson(em, person, limit);
    if (shop !== undefined) return showShop(em, shop);
    // The directory keeps a role without the spaces that a char(n) column pads it with.
    return role === undefined ? showMembers(em, 'group', group, limit) : showMembers(em, 'role', role.trim(), limit);
  });
  operator.print(report, () => lines);
}

/** Declares `belfry directory show`. */
export function addDirectoryShow(directory: Command): void {
  directory
    .command('show')
    .description('print an account, a customer or a shop, or the members of a role or a group')
    .personOptions()
    .option('--shop <id>', 'a shop')
    .jsonOption()
    .option('--role <name>', 'the members of a role')
    .option('--group <name>', 'the members of a group')
    .limitOption('how many members, or groups and shops of a person, to list', 100)
    .operate(show);
}
