import type { EntityManager } from '@mikro-orm/postgresql';
import { ERASED_VERSION, LIMITS, type RecipientKind } from '../../shared/contract/constants.js';
import { UsageError } from '../../shared/contract/errors.js';
import { toRecipientId } from '../../shared/contract/ids.js';
import type { DirectoryRecipient } from '../../shared/postgres/entities/index.js';
import { loadEntities } from './command.js';

/** An account or a customer, as the directory's tables name one. */
export interface Person {
  kind: RecipientKind;
  id: string;
}

/** The options that name a person. */
export interface PersonOptions {
  account?: string;
  customer?: string;
}

/** What the directory says of a person. `unknown` means that it has no snapshot. */
export type PersonState = 'enabled' | 'disabled' | 'deleted' | 'erased' | 'unknown';

/** The id of a person or a tenant, if the option is given. */
export function readId(option: string, given: string | undefined): string | undefined {
  if (given === undefined) return undefined;
  const id = toRecipientId(given);
  if (!id)
    throw new UsageError(`${option} takes an id: 1 to ${LIMITS.recipientIdLength} printable characters, and never 0.`);
  return id;
}

/** The person whom `--account` or `--customer` names, if either is given. */
export function readPerson({ account, customer }: PersonOptions): Person | undefined {
  if (account !== undefined && customer !== undefined)
    throw new UsageError('Give only one of --account and --customer.');
  const kind = account === undefined ? 'personal_customer' : 'account';
  const id = readId(`--${kindName(kind)}`, account ?? customer);
  return id === undefined ? undefined : { kind, id };
}

/** "account" or "customer", as in the options. */
export function kindName(kind: RecipientKind): string {
  return kind === 'account' ? 'account' : 'customer';
}

/** Such as "account 42". */
export function personName({ kind, id }: Person): string {
  return `${kindName(kind)} ${id}`;
}

/** The condition for a person's notifications, preferences or skipped rows. */
export function asRecipient({ kind, id }: Person): { recipient_kind: RecipientKind; recipient_id: string } {
  return { recipient_kind: kind, recipient_id: id };
}

/** The condition for the outcomes of events that have waited for this person alone. */
export function asOnlyRecipient({ kind, id }: Person): { only_recipient: string } {
  return { only_recipient: `${kind} ${id}` };
}

/** The state that a snapshot, or the lack of one, stands for. */
export function stateOf(snapshot: DirectoryRecipient | null | undefined): PersonState {
  if (!snapshot) return 'unknown';
  if (snapshot.version === ERASED_VERSION) return 'erased';
  if (snapshot.deleted) return 'deleted';
  return snapshot.enabled ? 'enabled' : 'disabled';
}

/** The first names of the groups or the shops that a person is in, and how many there are in all. */
export async function readMemberships(
  em: EntityManager,
  person: Person,
  of: 'group' | 'shop',
  limit: number,
): Promise<{ names: string[]; total: number }> {
  const { raw } = await import('../../shared/postgres/orm.js');
  const { DirectoryMember } = await loadEntities();
  const prefix = `${of}:`;
  // As a plain LIKE, this could make PostgreSQL walk the members of every group instead of the groups of this person.
  const where = { ...person, member: true, [raw("split_part(group_key, ':', 1)")]: of };
  const [rows, total] = await em.findAndCount(DirectoryMember, where, { limit, orderBy: { group_key: 'asc' } });
  return { names: rows.map((row) => row.group_key.slice(prefix.length)), total };
}
