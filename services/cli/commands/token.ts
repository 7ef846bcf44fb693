import { Option } from 'commander';
import { UsageError } from '../../../shared/contract/errors.js';
import { toRecipientId } from '../../../shared/contract/ids.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import type { PersonOptions } from '../person.js';

async function token(operator: Operator, { account, customer }: PersonOptions): Promise<void> {
  const id = toRecipientId(account ?? customer);
  if (!id) throw new UsageError('Give --account ID or --customer ID: 1 to 128 printable characters, and not 0.');
  const { signToken } = await import('../../../shared/runtime/token.js');
  operator.printLines([await signToken(operator.settings, account === undefined ? 'customer' : 'admin', id)]);
}

/** Declares `belfry token`. */
export function addToken(program: Command): void {
  program
    .command('token')
    .description('print a token, good for an hour, for trying the API where a shared secret is set')
    .addOption(new Option('--account <id>', 'for this back-office account').conflicts('customer'))
    .option('--customer <id>', 'for this personal customer')
    .operate(token);
}
