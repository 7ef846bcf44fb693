import { UsageError } from '../../../shared/contract/errors.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import type { Listing, ListOptions, SelectionOptions } from '../stored-events.js';

/** Declares the subcommands that `belfry dead-letters` and `belfry no-recipient` both have. */
export function addListAndDiscard(parent: Command, listing: Listing): void {
  async function list(operator: Operator, eventId: string | undefined, options: ListOptions): Promise<void> {
    const { listStoredEvents } = await import('../stored-events.js');
    await listStoredEvents(operator, listing, eventId, options);
  }

  async function discard(operator: Operator, eventId: string | undefined, options: SelectionOptions): Promise<void> {
    const { changeStoredEvents, select } = await import('../stored-events.js');
    const selection = { ...select(eventId, options), outcome: listing.outcome };
    const discarded = await changeStoredEvents(operator, 'discard', selection);
    if (discarded === 0 && eventId !== undefined) throw new UsageError(`${eventId} is not ${listing.one}.`);
    operator.print({ discarded }, () => [`Discarded: ${discarded}`]);
  }

  parent
    .command('list')
    .description('list them, oldest first; many are grouped by type and cause')
    .selectionOptions()
    .jsonOption()
    .option('--each', 'one line for each, however many there are')
    .operate(list);
  parent
    .command('discard')
    .description('give them up for good')
    .selectionOptions()
    .jsonOption()
    .operatorOption()
    .operate(discard);
}
