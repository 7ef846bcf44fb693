import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../../../shared/contract/errors.js';
import { AuditEvent, DirectoryRecipient, DirectoryShop } from '../../../shared/database/entities.js';
import { ACTOR } from '../actor.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

const SUBJECTS = ['account', 'shop', 'customer'] as const;

type Options = Partial<Record<(typeof SUBJECTS)[number], string>> & { json?: boolean };

interface Subject {
  what: (typeof SUBJECTS)[number];
  id: string;
}

function readSubject(options: Options): Subject {
  const [subject, other] = SUBJECTS.flatMap((what) =>
    options[what] === undefined ? [] : [{ what, id: options[what] }],
  );
  if (!subject || other) throw new UsageError('Give one of --account, --shop and --customer.');
  return subject;
}

function find(em: EntityManager, { what, id }: Subject): Promise<{ version: number } | null> {
  if (what === 'shop') return em.findOne(DirectoryShop, { id });
  return em.findOne(DirectoryRecipient, { kind: what === 'account' ? 'account' : 'personal_customer', id });
}

const unknown = ({ what, id }: Subject): string => `The directory has never heard of ${what} ${id}.`;

/** Runs `belfry directory show`. */
export async function show(options: Options): Promise<void> {
  const subject = readSubject(options);
  const snapshot = await withSchema(operatorSettings(), ({ orm }) => find(orm.em.fork(), subject));
  printReport({ known: snapshot !== null, ...snapshot }, options, () =>
    snapshot
      ? Object.entries(snapshot).map(([field, value]) => `${field}: ${JSON.stringify(value)}`)
      : [unknown(subject)],
  );
}

/** Runs `belfry directory forget`. */
export async function forget(options: Options): Promise<void> {
  const subject = readSubject(options);
  const forgotten = await withSchema(operatorSettings(), ({ orm }) =>
    orm.em.fork().transactional(async (em) => {
      const snapshot = await find(em, subject);
      if (!snapshot) return false;
      const detail = { ...subject, version: snapshot.version };
      await em.remove(snapshot).insert(AuditEvent, { action: 'operator.forget', event_id: null, actor: ACTOR, detail });
      return true;
    }),
  );
  printReport({ forgotten }, options, () => [
    forgotten
      ? `Forgot ${subject.what} ${subject.id}. Publish its right snapshot under a new event_id.`
      : unknown(subject),
  ]);
}
