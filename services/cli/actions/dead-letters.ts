import { mask } from '../../../shared/catalog/mask.js';
import { NO_RECIPIENT_REPLAY_DAYS } from '../../../shared/contract/constants.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { EventOutcome } from '../../../shared/database/entities.js';
import { changeDeadLetters, type DeadLetter, readDeadLetters, select } from '../dead-letter-store.js';
import { withSchema } from '../operator.js';
import { operatorSettings } from '../operator-settings.js';
import { printReport } from '../terminal.js';

const LIMITS = { list: 100_000, show: 100 };

interface Options {
  type?: string;
  all?: boolean;
  json?: boolean;
}

const headline = (letter: DeadLetter): string =>
  `${letter.failed_at}  ${letter.event_id}  ${letter.type ?? '(no type)'}  ${letter.reason}`;

async function read(
  verb: keyof typeof LIMITS,
  eventId: string | undefined,
  options: Options,
): ReturnType<typeof readDeadLetters> {
  const selection = select(eventId, options, verb === 'list');
  const limit = LIMITS[verb];
  const letters = await withSchema(operatorSettings(), (database) =>
    readDeadLetters(database, selection, { limit: limit + 1, payload: verb === 'show' }),
  );
  if (letters.length > limit) process.stderr.write(`belfry: these are only the oldest ${limit}.\n`);
  return letters.slice(0, limit);
}

function maskLiteral(literal: string): string {
  try {
    return JSON.stringify(mask(JSON.parse(literal)));
  } catch {
    return literal;
  }
}

/** JSON's escapes can hide a secret, so each string is masked as it reads, and then the whole for the keys' sake. */
function maskEvent(payload: Buffer | undefined): string {
  return mask(String(payload).replace(/"[^"\\]*(?:\\.[^"\\]*)*"?/gs, maskLiteral));
}

/** Runs `belfry dead-letters list`. */
export async function list(eventId: string | undefined, options: Options): Promise<void> {
  printReport(await read('list', eventId, options), options, (letters) =>
    letters.length > 0 ? letters.map(headline) : ['No dead letters.'],
  );
}

/** Runs `belfry dead-letters show`. */
export async function show(eventId: string | undefined, options: Options): Promise<void> {
  const letters = (await read('show', eventId, options)).map(({ payload, ...letter }) => ({
    ...letter,
    event: maskEvent(payload),
  }));
  if (letters.length === 0 && eventId !== undefined) throw new UsageError(`${eventId} is not a dead letter.`);
  printReport(letters, options, () => letters.flatMap((letter) => [headline(letter), `  ${letter.event}`]));
}

/** Runs `belfry dead-letters discard`. */
export async function discard(eventId: string | undefined, options: Options): Promise<void> {
  const selection = select(eventId, options);
  const discarded = await withSchema(operatorSettings(), (database) =>
    changeDeadLetters(database, 'discard', selection),
  );
  if (discarded === 0 && eventId !== undefined) throw new UsageError(`${eventId} is not a dead letter.`);
  printReport({ discarded }, options, () => [`Discarded: ${discarded}`]);
}

/** Runs `belfry replay`. Replaying what is delivered or on its way already is no error. */
export async function replay(eventId: string | undefined, options: Options): Promise<void> {
  const selection = select(eventId, options);
  const [event_id] = selection;
  const replayed = await withSchema(operatorSettings(), async (database) => {
    const count = await changeDeadLetters(database, 'replay', selection);
    if (count > 0 || event_id === null) return count;
    const known = await database.orm.em
      .fork()
      .findOne(EventOutcome, { event_id }, { orderBy: { recorded_at: 'desc' } });
    if (!known) throw new UsageError(`${eventId} has no outcome to replay; see "belfry trace".`);
    if (known.outcome === 'discarded') throw new UsageError(`${eventId} was discarded.`);
    if (known.outcome === 'no_recipient')
      throw new UsageError(`${eventId} ended over ${NO_RECIPIENT_REPLAY_DAYS} days ago.`);
    return 0;
  });
  printReport({ replayed }, options, () => [
    replayed > 0 ? `Replayed: ${replayed}. A running writer takes them within a second.` : 'Nothing needs replaying.',
  ]);
}
