import { UsageError } from '../../../shared/contract/errors.js';
import { recordedId } from '../../../shared/contract/message.js';
import { type AuditedOptions, audit } from '../audit.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { type Person, type PersonOptions, readPerson } from '../person.js';
import { printReport, warnOfLimit } from '../terminal.js';
import { describeEvent, findInOutbox, traceEvent } from '../trace/event.js';
import { explainAbsence } from '../trace/explain.js';
import { describePersonEvent, tracePerson } from '../trace/person.js';
import { describeTarget, readTarget, type Target, traceTarget } from '../trace/target.js';

interface Options extends PersonOptions, AuditedOptions {
  target?: string;
  limit: number;
}

async function printEvent(eventId: string, options: Options): Promise<void> {
  const settings = operatorSettings();
  const report = await withSchema(settings, async (database) => {
    const outbox = await findInOutbox(settings, eventId);
    return database.transaction(async (em) => {
      const traced = await traceEvent(em, eventId, outbox);
      await audit(em, options, 'trace', [{ event_id: recordedId(eventId), type: traced.type }]);
      return traced;
    });
  });
  printReport(report, options, describeEvent);
}

/** Cuts a list that was read with one item more than the limit, and says so if that item exists. */
function withinLimit<Event>(events: Event[], limit: number): Event[] {
  if (events.length > limit) warnOfLimit(`these are only the newest ${limit}; --limit shows more.`);
  return events.slice(0, limit);
}

async function printTarget(target: Target, options: Options): Promise<void> {
  const events = await withSchema(operatorSettings(), (database) =>
    database.transaction(async (em) => {
      await audit(em, options, 'trace', [{ detail: { target: options.target } }]);
      return withinLimit(await traceTarget(em, target, options.limit + 1), options.limit);
    }),
  );
  printReport(events, options, () => describeTarget(target, events));
}

/** The JSON has only the person's own events. People also read why other events did not reach them. */
async function printPerson(person: Person, target: Target | undefined, options: Options): Promise<void> {
  const { account, customer, limit } = options;
  const { events, explanation } = await withSchema(operatorSettings(), (database) =>
    database.transaction(async (em) => {
      await audit(em, options, 'trace', [{ detail: { account, customer, target: options.target } }]);
      const events = withinLimit(await tracePerson(em, person, limit + 1, target), limit);
      return { events, explanation: options.json ? [] : await explainAbsence(em, person, events, { target, limit }) };
    }),
  );
  printReport(events, options, () => [...events.map(describePersonEvent), ...explanation]);
}

/** Runs `belfry trace`. Nothing is printed until the trace is audited. */
export function trace(eventId: string | undefined, options: Options): Promise<void> {
  const person = readPerson(options);
  const target = options.target === undefined ? undefined : readTarget(options.target);
  if (eventId === undefined) {
    if (person) return printPerson(person, target, options);
    if (target) return printTarget(target, options);
  } else if (!person && !target) return printEvent(eventId, options);
  throw new UsageError('Give either an event id, or any of --target and --account (or --customer).');
}
