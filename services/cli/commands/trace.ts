import { UsageError } from '../../../shared/contract/errors.js';
import { recordedId } from '../../../shared/contract/message.js';
import type { Command } from '../command.js';
import type { Operator } from '../operator.js';
import { type Person, type PersonOptions, readPerson } from '../person.js';
import type { Target } from '../trace/target.js';

interface Options extends PersonOptions {
  target?: string;
  limit: number;
  json?: boolean;
}

async function printEvent(operator: Operator, eventId: string): Promise<void> {
  const { describeEvent, findInOutbox, traceEvent } = await import('../trace/event.js');
  const database = await operator.database();
  const outbox = await findInOutbox(operator, eventId);
  const report = await database.transaction(async (em) => {
    const traced = await traceEvent(em, eventId, outbox);
    await operator.audit(em, 'trace', [{ event_id: recordedId(eventId), type: traced.type }]);
    return traced;
  });
  operator.print(report, describeEvent);
}

/** Cuts a list that was read with one item more than the limit, and says so if that item exists. */
function withinLimit<Event>(operator: Operator, events: Event[], limit: number): Event[] {
  if (events.length > limit) operator.warn(`these are only the newest ${limit}; --limit shows more.`);
  return events.slice(0, limit);
}

async function printTarget(operator: Operator, target: Target, options: Options): Promise<void> {
  const { describeTarget, traceTarget } = await import('../trace/target.js');
  const events = await operator.transaction(async (em) => {
    await operator.audit(em, 'trace', [{ detail: { target: options.target } }]);
    return withinLimit(operator, await traceTarget(em, target, options.limit + 1), options.limit);
  });
  operator.print(events, () => describeTarget(target, events));
}

/** The JSON has only the person's own events. People also read why other events did not reach them. */
async function printPerson(
  operator: Operator,
  person: Person,
  target: Target | undefined,
  options: Options,
): Promise<void> {
  const { tracePerson } = await import('../trace/person-events.js');
  const { describePersonEvent, explainAbsence } = await import('../trace/person.js');
  const { account, customer, limit } = options;
  const { events, explanation } = await operator.transaction(async (em) => {
    await operator.audit(em, 'trace', [{ detail: { account, customer, target: options.target } }]);
    const events = withinLimit(operator, await tracePerson(em, person, limit + 1, target), limit);
    return { events, explanation: options.json ? [] : await explainAbsence(em, person, events, { target, limit }) };
  });
  operator.print(events, () => [...events.flatMap(describePersonEvent), ...explanation]);
}

/** Nothing is printed until the trace is audited. */
async function trace(operator: Operator, eventId: string | undefined, options: Options): Promise<void> {
  const { readTarget } = await import('../trace/target.js');
  const person = readPerson(options);
  const target = options.target === undefined ? undefined : readTarget(options.target);
  if (eventId === undefined) {
    if (person) return printPerson(operator, person, target, options);
    if (target) return printTarget(operator, target, options);
  } else if (!person && !target) return printEvent(operator, eventId);
  throw new UsageError('Give either an event id, or any of --target and --account (or --customer).');
}

/** Declares `belfry trace`. */
export function addTrace(program: Command): void {
  program
    .command('trace')
    .description('show what became of an event, of the events for a page, or of those for a person')
    .argument('[event_id]')
    .option('--target <type:id>', 'the events that lead to this page, such as refund_detail:1001')
    .option('--account <id>', "an account's recent events; it combines with --target")
    .option('--customer <id>', "a customer's recent events; it combines with --target")
    .limitOption('how many of the newest events to show', 50)
    .operatorOption()
    .jsonOption()
    .operate(trace);
}
