import { UsageError } from '../../../shared/contract/errors.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import { type PersonOptions, readId, readPerson } from '../person.js';

type TokenOptions = PersonOptions & { tenant?: string };

async function token(operator: Operator, options: TokenOptions): Promise<void> {
  const person = readPerson(options);
  if (!person) throw new UsageError('Give --account ID or --customer ID.');
  const tenant = readId('--tenant', options.tenant);
  const family = person.kind === 'account' ? 'admin' : 'customer';
  const { signToken } = await import('../../../shared/runtime/token.js');
  operator.printLines([await signToken(operator.settings, family, person.id, { tenant })]);
}

/** Declares `belfry token`. */
export function addToken(program: Command): void {
  program
    .command('token')
    .description('print a token, good for an hour, for trying the API where a shared secret is set')
    .personOptions()
    .option('--tenant <id>', 'held to this tenant, where a tenant claim is set')
    .operate(token);
}
