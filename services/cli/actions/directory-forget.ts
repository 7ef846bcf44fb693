import { type EntityManager, LockMode } from '@mikro-orm/postgresql';
import { UsageError } from '../../../shared/contract/errors.js';
import { DirectoryMember, DirectoryRecipient, DirectoryShop } from '../../../shared/postgres/entities/index.js';
import { type AuditedOptions, audit } from '../audit.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { kindName, type Person, type PersonOptions, personName, readPerson, stateOf } from '../person.js';
import { printReport } from '../terminal.js';

interface Options extends PersonOptions, AuditedOptions {
  shop?: string;
  group?: string;
  yes?: boolean;
}

/** One row of the directory. */
interface Subject {
  name: string;
  /** For the audit. */
  detail: Record<string, string>;
  find(em: EntityManager): Promise<{ version?: number | null } | null>;
}

// Locked, so that a snapshot which disables the person cannot arrive between the check and the delete.
const LOCKED = { lockMode: LockMode.PESSIMISTIC_WRITE } as const;

async function findPerson(em: EntityManager, person: Person, confirmed?: boolean): Promise<DirectoryRecipient | null> {
  const snapshot = await em.findOne(DirectoryRecipient, person, LOCKED);
  const state = stateOf(snapshot);
  if (confirmed || state === 'enabled' || state === 'unknown') return snapshot;
  throw new UsageError(
    `The directory has ${personName(person)} as ${state}. Once forgotten, they would receive notifications again: ` +
      'from every event that names them, a shop of theirs or a group of theirs, until a new snapshot stops that. ' +
      'Nothing was changed; add --yes to go on.',
  );
}

function readSubject(options: Options): Subject {
  const { shop, group } = options;
  const person = readPerson(options);
  if (shop && !person && group === undefined) {
    const find: Subject['find'] = (em) => em.findOne(DirectoryShop, { id: shop }, LOCKED);
    return { name: `shop ${shop}`, detail: { what: 'shop', id: shop }, find };
  }
  if (!person || shop !== undefined) {
    throw new UsageError('Give one of --account, --customer and --shop. --group goes with --account or --customer.');
  }
  const detail = { what: kindName(person.kind), id: person.id };
  if (group === undefined)
    return { name: personName(person), detail, find: (em) => findPerson(em, person, options.yes) };
  return {
    name: `${personName(person)} in the group ${group}`,
    detail: { ...detail, group },
    find: (em) => em.findOne(DirectoryMember, { ...person, group_key: `group:${group}` }, LOCKED),
  };
}

/** Runs `belfry directory forget`. */
export async function forget(options: Options): Promise<void> {
  const { name, detail, find } = readSubject(options);
  const forgotten = await withSchema(operatorSettings(), (database) =>
    database.transaction(async (em) => {
      const row = await find(em);
      if (!row) return false;
      em.remove(row);
      await audit(em, options, 'forget', [{ detail: { ...detail, version: row.version } }]);
      return true;
    }),
  );
  printReport({ forgotten }, options, () => [
    forgotten
      ? `Forgot ${name}. Publish its right snapshot under a new event_id.`
      : `The directory has no snapshot of ${name}.`,
  ]);
}
