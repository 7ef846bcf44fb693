import { randomUUID } from 'node:crypto';
import type { EntityManager } from '@mikro-orm/postgresql';
import { OPERATOR_EVENT_PREFIX } from '../../../shared/contract/constants.js';
import { UsageError } from '../../../shared/contract/errors.js';
import type { Outbox } from '../../../shared/outbox/outbox.js';
import { type Command, loadEntities } from '../command.js';
import type { Operator } from '../operator.js';
import { asRecipient, kindName, type Person, type PersonOptions, personName, readPerson } from '../person.js';
import { counted } from '../terminal.js';

/** How many rows of each kind a person has. */
interface PersonalRows {
  notifications: number;
  preferences: number;
  /** Roles, shops and groups, including the groups that they have left. */
  memberships: number;
  /** Records of events that skipped them. */
  skipped: number;
}

async function countRows(em: EntityManager, person: Person): Promise<PersonalRows> {
  const { DirectoryMember, Notification, Preference, SkippedRecipient } = await loadEntities();
  return {
    notifications: await em.count(Notification, asRecipient(person)),
    preferences: await em.count(Preference, asRecipient(person)),
    memberships: await em.count(DirectoryMember, person),
    skipped: await em.count(SkippedRecipient, asRecipient(person)),
  };
}

function describeRows({ notifications, memberships, skipped }: PersonalRows): string {
  const rows = [
    counted(notifications, 'notification'),
    counted(memberships, 'membership'),
    counted(skipped, 'skipped event'),
  ];
  return `${rows.join(', ')}, their preferences and their directory details`;
}

/** Waits until a writer has applied the erasure. It throws if none does. */
async function awaitErasure(operator: Operator, outbox: Outbox, event_id: string): Promise<void> {
  const { waitForEvents } = await import('../waiting.js');
  const { EventOutcome } = await loadEntities();
  const readOutcome = async (): Promise<string> =>
    (await operator.read((em) => em.findOne(EventOutcome, { event_id }, { fields: ['outcome'] })))?.outcome ??
    'retrying';
  // The oldest row's id moves for as long as the events before this one are being written.
  const oldestRow = async (): Promise<number> =>
    (await outbox.database.query<{ id: number | null }>(`SELECT min(id)::float AS id FROM ${outbox.table}`))[0]?.id ??
    1;
  try {
    await waitForEvents(await operator.database(), outbox, async () =>
      (await readOutcome()) === 'retrying' ? oldestRow() : 0,
    );
    if ((await readOutcome()) !== 'delivered') throw new UsageError('The writer could not apply it.');
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const next = `The erasure stays published, and "belfry trace ${event_id}" says when it has been applied.`;
    throw new UsageError(`Nothing is erased yet. ${error.message} ${next}`);
  }
}

/** Publishes the erasure, so that it takes its place among the events, and waits for it. */
async function erasePerson(operator: Operator, person: Person, rows: PersonalRows): Promise<void> {
  const { openOutbox } = await import('../../../shared/outbox/outbox.js');
  const { OutboxRelay } = await loadEntities();
  const outbox = await openOutbox(await operator.outbox(), operator.settings.get('OUTBOX_SCHEMA'));
  const kind = kindName(person.kind);
  const event_id = OPERATOR_EVENT_PREFIX + randomUUID();
  const erasure = { event_id, type: `directory.${kind}.erased`, data: JSON.stringify({ [`${kind}_id`]: person.id }) };
  await operator.publish([erasure], async (em) => {
    if ((await em.count(OutboxRelay, { outbox_id: outbox.id })) === 0) {
      throw new UsageError(
        `No relay has ever served the outbox ${outbox.name}, so nothing was erased. Name one that has a relay, with ` +
          `OUTBOX_DATABASE_URL and OUTBOX_SCHEMA, or publish the event ${erasure.type} yourself.`,
      );
    }
    await operator.audit(em, 'erase', [{ event_id, type: erasure.type, detail: { [kind]: person.id, ...rows } }]);
  });
  await awaitErasure(operator, outbox, event_id);
}

async function erase(operator: Operator, options: PersonOptions & { yes?: boolean }): Promise<void> {
  const person = readPerson(options);
  if (!person) throw new UsageError('Give one of --account and --customer.');
  const { describeRemains, readStoredRemains, readStreamRemains } = await import('../erasure-remains.js');
  const deleted = await operator.read((em) => countRows(em, person));
  if (!options.yes) {
    throw new UsageError(
      `Erasing ${personName(person)} would delete ${describeRows(deleted)}, for good, and stop new notifications. ` +
        'Nothing was changed; add --yes to go on.',
    );
  }
  await erasePerson(operator, person, deleted);
  const remains = { stream: await readStreamRemains(operator), ...(await operator.read(readStoredRemains)) };
  operator.print({ erased: true, deleted, remains }, () => [
    `Erased ${personName(person)}: ${describeRows(deleted)}.`,
    ...describeRemains(remains),
  ]);
}

/** Declares `belfry erase`. */
export function addErase(program: Command): void {
  program
    .command('erase')
    .description("delete a person's notifications, preferences, memberships and directory details, and stop new ones")
    .option('--account <id>', 'a back-office account')
    .option('--customer <id>', 'a customer')
    .option('--yes', 'do it; without this, only say what would be deleted')
    .operatorOption()
    .jsonOption()
    .operate(erase);
}
