import { randomUUID } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { OPERATOR_EVENT_PREFIX } from '../../../shared/contract/constants.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { type Command, checkOneOf, loadEntities } from '../command.js';
import type { Operator } from '../operator.js';
import {
  asOnlyRecipient,
  asRecipient,
  kindName,
  type Person,
  type PersonOptions,
  readId,
  readPerson,
} from '../person.js';
import { counted } from '../terminal.js';

interface Options extends PersonOptions {
  tenant?: string;
  yes?: boolean;
}

/** A person or a tenant, with what is stored of them. */
interface Erasable {
  /** As in the options and the event's type. */
  what: string;
  id: string;
  /** How many rows of each kind there are, as numbers and in words. */
  rows: Record<string, number>;
  described: string;
}

/** Counts the bytes' column: as a condition, it could make PostgreSQL read every stored event. */
async function countEventsFor(em: EntityManager, person: Person): Promise<number> {
  const { raw } = await import('../../../shared/postgres/orm.js');
  const { EventOutcome } = await loadEntities();
  const query = em.qb(EventOutcome).select(raw('count(payload)::int AS events')).where(asOnlyRecipient(person));
  return (await query.execute<{ events: number }>('get')).events;
}

async function countPerson(em: EntityManager, person: Person): Promise<Erasable> {
  const { DirectoryMember, Notification, Preference, SkippedRecipient } = await loadEntities();
  const rows = {
    notifications: await em.count(Notification, asRecipient(person)),
    preferences: await em.count(Preference, asRecipient(person)),
    // Roles, shops and groups, including the groups that they have left.
    memberships: await em.count(DirectoryMember, person),
    skipped: await em.count(SkippedRecipient, asRecipient(person)),
    events: await countEventsFor(em, person),
  };
  const counts = [
    counted(rows.notifications, 'notification'),
    counted(rows.memberships, 'membership'),
    counted(rows.skipped, 'skipped event'),
    counted(rows.events, 'stored event'),
  ];
  const described = `${counts.join(', ')}, their preferences and their directory details`;
  return { what: kindName(person.kind), id: person.id, rows, described };
}

async function countTenant(em: EntityManager, tenant: string): Promise<Erasable> {
  const { EventOutcome, Notification } = await loadEntities();
  const rows = {
    notifications: await em.count(Notification, { tenant }),
    events: await em.count(EventOutcome, { tenant, payload: { $ne: null } }),
  };
  const described = `${counted(rows.notifications, 'notification')} and ${counted(rows.events, 'stored event')}`;
  return { what: 'tenant', id: tenant, rows, described };
}

/** Publishes the erasure, so that it takes its place among the events, and waits for it. */
async function publishErasure(operator: Operator, { what, id, rows }: Erasable): Promise<void> {
  const { waitWhile } = await import('../waiting.js');
  const { EventOutcome } = await loadEntities();
  const outbox = await operator.servedOutbox();
  const event_id = OPERATOR_EVENT_PREFIX + randomUUID();
  const key = what === 'tenant' ? what : `${what}_id`;
  const erasure = { event_id, type: `directory.${what}.erased`, data: JSON.stringify({ [key]: id }) };
  await operator.publish([erasure], (em) =>
    operator.audit(em, 'erase', [{ event_id, type: erasure.type, detail: { [what]: id, ...rows } }]),
  );
  const explain = (cause: string): string =>
    `Nothing is erased yet. ${cause} The erasure stays published, and "belfry trace ${event_id}" says when it has been applied.`;
  const readOutcome = async (): Promise<string> =>
    (await operator.read((em) => em.findOne(EventOutcome, { event_id }, { fields: ['outcome'] })))?.outcome ??
    'retrying';
  await waitWhile({ operator, outbox, explain }, async () => (await readOutcome()) === 'retrying');
  if ((await readOutcome()) !== 'delivered') throw new UsageError(explain('The writer could not apply it.'));
}

async function erase(operator: Operator, options: Options): Promise<void> {
  const person = readPerson(options);
  const tenant = readId('--tenant', options.tenant);
  checkOneOf(options, 'account', 'customer', 'tenant');
  const { describeRemains, readRemains } = await import('../erasure-remains.js');
  const erasable = await operator.read((em) => (person ? countPerson(em, person) : countTenant(em, tenant as string)));
  const { what, id, rows, described } = erasable;
  if (!options.yes) {
    throw new UsageError(
      `Erasing ${what} ${id} would delete ${described}, for good, and stop new notifications. ` +
        'Nothing was changed; add --yes to go on.',
    );
  }
  await publishErasure(operator, erasable);
  const remains = await readRemains(operator);
  operator.print({ erased: true, deleted: rows, remains }, () => [
    `Erased ${what} ${id}: ${described}.`,
    ...describeRemains(remains),
  ]);
}

/** Declares `belfry erase`. */
export function addErase(program: Command): void {
  program
    .command('erase')
    .description('delete the notifications of a person or a tenant, and what else is stored of them, and stop new ones')
    .personOptions()
    .option('--tenant <id>', 'an organisation')
    .option('--yes', 'do it; without this, only say what would be deleted')
    .operatorOption()
    .jsonOption()
    .operate(erase);
}
