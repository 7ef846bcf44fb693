import { Option } from 'commander';
import { UsageError } from '../../../shared/contract/errors.js';
import { toRecipientId } from '../../../shared/contract/ids.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import type { PersonOptions } from '../person.js';

type TokenOptions = PersonOptions & { tenant?: string };

async function token(operator: Operator, { account, customer, tenant }: TokenOptions): Promise<void> {
  const id = toRecipientId(account ?? customer);
  if (!id) throw new UsageError('Give --account ID or --customer ID: 1 to 128 printable characters, and not 0.');
  if (tenant !== undefined && !toRecipientId(tenant))
    throw new UsageError('--tenant is 1 to 128 printable characters, and not 0.');
  const family = account === undefined ? 'customer' : 'admin';
  const { signToken } = await import('../../../shared/runtime/token.js');
  operator.printLines([await signToken(operator.settings, family, id, { tenant })]);
}

/** Declares `belfry token`. */
export function addToken(program: Command): void {
  program
    .command('token')
    .description('print a token, good for an hour, for trying the API where a shared secret is set')
    .addOption(new Option('--account <id>', 'for this back-office account').conflicts('customer'))
    .option('--customer <id>', 'for this personal customer')
    .option('--tenant <id>', 'held to this tenant, where a tenant claim is set')
    .operate(token);
}
