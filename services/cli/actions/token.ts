import { UsageError } from '../../../shared/contract/errors.js';
import { toRecipientId } from '../../../shared/contract/ids.js';
import { signToken } from '../../../shared/runtime/token.js';
import { operatorSettings } from '../operator-settings.js';
import { printLines } from '../terminal.js';

/** Runs `belfry token`. */
export async function token({ account, customer }: { account?: string; customer?: string }): Promise<void> {
  const id = toRecipientId(account ?? customer);
  if (!id) throw new UsageError('Give --account ID or --customer ID: 1 to 128 printable characters, and not 0.');
  printLines([await signToken(operatorSettings(), account === undefined ? 'customer' : 'admin', id)]);
}
