import { UsageError } from '../../../shared/contract/errors.js';
import type { AuditedOptions } from '../audit.js';
import { countRows, erasePerson, type PersonalRows } from '../erase/erase-person.js';
import { describeRemains, readStoredRemains, readStreamRemains } from '../erase/remains.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { type PersonOptions, personName, readPerson } from '../person.js';
import { counted, printReport } from '../terminal.js';

interface Options extends PersonOptions, AuditedOptions {
  yes?: boolean;
}

function describeRows({ notifications, memberships, skipped }: PersonalRows): string {
  const rows = [
    counted(notifications, 'notification'),
    counted(memberships, 'membership'),
    counted(skipped, 'skipped event'),
  ];
  return `${rows.join(', ')}, their preferences and their directory details`;
}

/** Runs `belfry erase`. */
export async function erase(options: Options): Promise<void> {
  const person = readPerson(options);
  if (!person) throw new UsageError('Give one of --account and --customer.');
  const settings = operatorSettings();
  const report = await withSchema(settings, async (database) => {
    if (!options.yes) {
      const rows = await database.read((em) => countRows(em, person));
      throw new UsageError(
        `Erasing ${personName(person)} would delete ${describeRows(rows)}, for good, and stop new notifications. ` +
          'Nothing was changed; add --yes to go on.',
      );
    }
    const deleted = await erasePerson(database, person, options);
    const remains = { stream: await readStreamRemains(settings), ...(await database.read(readStoredRemains)) };
    return { erased: true, deleted, remains };
  });
  printReport(report, options, ({ deleted, remains }) => [
    `Erased ${personName(person)}: ${describeRows(deleted)}.`,
    ...describeRemains(remains),
  ]);
}
