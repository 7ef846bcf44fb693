import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../../../shared/contract/errors.js';
import type { DirectoryRecipient } from '../../../shared/postgres/entities/index.js';
import { type Command, checkOneOf, loadEntities } from '../command.js';
import type { Operator } from '../operator.js';
import { kindName, type Person, type PersonOptions, personName, readId, readPerson, stateOf } from '../person.js';

interface Options extends PersonOptions {
  shop?: string;
  group?: string;
  tenant?: string;
  yes?: boolean;
}

/** One row of the directory. */
interface Subject {
  name: string;
  /** For the audit. */
  detail: Record<string, string>;
  find(em: EntityManager): Promise<{ version?: number | null; tenant?: string } | null>;
}

/** Returns the snapshot, unless forgetting it would have the person notified again. */
function checkEnabled(person: Person, snapshot: DirectoryRecipient | null): DirectoryRecipient | null {
  const state = stateOf(snapshot);
  if (state === 'enabled' || state === 'unknown') return snapshot;
  throw new UsageError(
    `The directory has ${personName(person)} as ${state}. Once forgotten, they would receive notifications again: ` +
      'from every event that names them, a shop of theirs or a group of theirs, until a new snapshot stops that. ' +
      'Nothing was changed; add --yes to go on.',
  );
}

async function readSubject(options: Options): Promise<Subject> {
  const person = readPerson(options);
  const tenant = readId('--tenant', options.tenant);
  checkOneOf(options, 'account', 'customer', 'shop', 'tenant');
  const { LockMode } = await import('../../../shared/postgres/orm.js');
  const { DirectoryMember, DirectoryRecipient, DirectoryShop, ErasedTenant } = await loadEntities();
  // Locked, so that a snapshot which disables the person cannot arrive between the check and the delete.
  const locked = { lockMode: LockMode.PESSIMISTIC_WRITE } as const;
  const { shop = '', group, yes } = options;
  if (!person) {
    if (group !== undefined) throw new UsageError('--group goes with --account or --customer.');
    const detail = tenant ? { what: 'tenant', id: tenant } : { what: 'shop', id: shop };
    const find: Subject['find'] = (em) =>
      tenant ? em.findOne(ErasedTenant, { tenant }) : em.findOne(DirectoryShop, { id: shop }, locked);
    return { name: `${detail.what} ${detail.id}`, detail, find };
  }
  const detail = { what: kindName(person.kind), id: person.id };
  if (group === undefined) {
    const find: Subject['find'] = async (em) => {
      const snapshot = await em.findOne(DirectoryRecipient, person, locked);
      return yes ? snapshot : checkEnabled(person, snapshot);
    };
    return { name: personName(person), detail, find };
  }
  return {
    name: `${personName(person)} in the group ${group}`,
    detail: { ...detail, group },
    find: (em) => em.findOne(DirectoryMember, { ...person, group_key: `group:${group}` }, locked),
  };
}

function describe({ name, detail: { what, id } }: Subject, forgotten: boolean): string {
  if (what === 'tenant') {
    return forgotten ? `Forgot the erasure of ${name}. Its new events are written.` : `Tenant ${id} is not erased.`;
  }
  if (forgotten) return `Forgot ${name}. Publish its right snapshot under a new event_id.`;
  return `The directory has no snapshot of ${name}.`;
}

async function forget(operator: Operator, options: Options): Promise<void> {
  const subject = await readSubject(options);
  const forgotten = await operator.transaction(async (em) => {
    const row = await subject.find(em);
    if (!row) return false;
    em.remove(row);
    await operator.audit(em, 'forget', [{ detail: { ...subject.detail, version: row.version } }]);
    return true;
  });
  operator.print({ forgotten }, () => [describe(subject, forgotten)]);
}

/** Declares `belfry directory forget`. */
export function addDirectoryForget(directory: Command): void {
  directory
    .command('forget')
    .description('remove a snapshot, such as one with a wrong version, so that any version is next')
    .personOptions()
    .option('--shop <id>', 'a shop')
    .option('--tenant <id>', 'an erased tenant, so that its events are written again')
    .jsonOption()
    .option('--group <name>', "with --account or --customer: only that person's membership of this group")
    .option('--yes', 'also if the person is disabled, deleted or erased, and so would be notified again')
    .operatorOption()
    .operate(forget);
}
