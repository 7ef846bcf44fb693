import { UsageError } from '../../../shared/contract/errors.js';
import type { Command } from '../command.js';
import type { PersonalRows } from '../erase/erase-person.js';
import type { Operator } from '../operator.js';
import { type PersonOptions, personName, readPerson } from '../person.js';
import { counted } from '../terminal.js';

function describeRows({ notifications, memberships, skipped }: PersonalRows): string {
  const rows = [
    counted(notifications, 'notification'),
    counted(memberships, 'membership'),
    counted(skipped, 'skipped event'),
  ];
  return `${rows.join(', ')}, their preferences and their directory details`;
}

async function erase(operator: Operator, options: PersonOptions & { yes?: boolean }): Promise<void> {
  const person = readPerson(options);
  if (!person) throw new UsageError('Give one of --account and --customer.');
  const { countRows, erasePerson } = await import('../erase/erase-person.js');
  const { describeRemains, readStoredRemains, readStreamRemains } = await import('../erase/remains.js');
  if (!options.yes) {
    const rows = await operator.read((em) => countRows(em, person));
    throw new UsageError(
      `Erasing ${personName(person)} would delete ${describeRows(rows)}, for good, and stop new notifications. ` +
        'Nothing was changed; add --yes to go on.',
    );
  }
  const deleted = await erasePerson(operator, person);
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
