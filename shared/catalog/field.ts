import { z } from 'zod';
import { LIMITS, TARGET_ID_PATTERN } from '../contract/constants.js';
import { isZeroId, toRecipientId, toTargetId } from '../contract/ids.js';
import { clean } from '../contract/text.js';
import { EXEMPTION } from '../masking/fields.js';
import { parseDay, parseTime } from './time.js';

/** An id as a producer gives it. `belfry/producer` sends a bigint that is too large for JSON as a string. */
export type Id = string | number | bigint;

/** A field that is sent as `Input` and that an entry reads as `Output`. */
export type Field<Output, Input = Output> = z.ZodType<Output, Input>;

/** What is wrong with a value, as the end of a sentence that begins with the field's name. It never quotes the value. */
class Fault {
  constructor(
    readonly text: string,
    readonly path: number[] = [],
  ) {}
}

/** The end of the reason for a field that is absent, or holds its zero value. */
export const MISSING = 'is missing';

const missing = new Fault(MISSING);
const inexact = new Fault('is an integer too large to be exact in JSON; send it as a string');

const isInexact = (value: unknown): boolean => typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;

/** A `char(n)` column pads its values with spaces. */
const trimmed = (value: unknown): unknown => (typeof value === 'string' ? value.trim() : value);

function define<Output, Input>(shape: z.GlobalMeta, read: (value: unknown) => Output | Fault): Field<Output, Input> {
  return z
    .transform((value: Input, context): Output => {
      const result = value === undefined || value === null ? missing : read(value);
      if (!(result instanceof Fault)) return result;
      context.issues.push({ code: 'custom', input: value, path: [...result.path], params: { fault: result.text } });
      return z.NEVER;
    })
    .meta(shape);
}

type IdReader = (value: unknown) => string | Fault;

function idReader(convert: typeof toRecipientId, rule: string): IdReader {
  return (value) => convert(value) ?? (isZeroId(value) ? missing : isInexact(value) ? inexact : new Fault(rule));
}

const readId = idReader(toRecipientId, `must be an integer or 1 to ${LIMITS.recipientIdLength} printable characters`);
const readTargetId = idReader(
  toTargetId,
  'must be a positive integer or 1 to 128 letters, digits, "_", "." and "-", not starting with "."',
);
const readName: IdReader = (value) => readId(trimmed(value));

function readList(value: unknown, readItem: IdReader): string[] | Fault {
  if (!Array.isArray(value)) return new Fault('must be an array');
  const ids = new Set<string>();
  for (const [index, item] of value.entries()) {
    const id = readItem(item);
    if (typeof id === 'string') ids.add(id);
    else if (id !== missing) return new Fault(id.text, [index]);
  }
  return ids.size > LIMITS.namedIds ? new Fault(`has more than ${LIMITS.namedIds} entries`) : [...ids];
}

function readText(value: unknown): string | Fault {
  if (Number.isSafeInteger(value)) return String(value);
  if (typeof value !== 'string') return isInexact(value) ? inexact : new Fault('must be a string');
  const text = clean(value);
  return text.trim() === '' ? missing : text;
}

// West of Greenwich, Go's zero time falls on the last day of year 0.
const ZERO_TIME = /^(?:$|0001-|0000-12-31)/;

function readTime(given: unknown): Date | Fault {
  const value = trimmed(given);
  if (typeof value === 'string' && ZERO_TIME.test(value)) return missing;
  const time = typeof value === 'string' ? parseTime(value) : undefined;
  if (time) return time;
  return typeof value === 'string' && parseTime(`${value}Z`)
    ? new Fault('has no offset; end it with one like Z or +08:00')
    : new Fault('must be an RFC 3339 time with an offset, like 2027-01-02T15:04:05+08:00');
}

function readDay(given: unknown): string | Fault {
  const value = trimmed(given);
  if (typeof value === 'string' && ZERO_TIME.test(value)) return missing;
  // A driver that reads a day as local midnight writes it as a time on the day before, so no time is taken for a day.
  return typeof value === 'string' && parseDay(value)
    ? value
    : new Fault('must be a day with no time, like 2031-05-20');
}

function integer(rule: string, minimum: number): Field<number, number | bigint> {
  return define({ type: 'integer', minimum, maximum: Number.MAX_SAFE_INTEGER }, (given) => {
    const text = trimmed(given);
    if (text === '') return missing;
    // Protobuf's JSON writes every int64 as a string, and so do some database drivers.
    const value = typeof text === 'string' && /^-?\d+$/.test(text) ? Number(text) : given;
    if (isInexact(value)) return new Fault('is too large to be exact in JSON');
    return typeof value === 'number' && Number.isInteger(value) && value >= minimum ? value : new Fault(rule);
  });
}

const ID_SHAPE = { type: ['string', 'integer'], minLength: 1, maxLength: LIMITS.recipientIdLength };
const TEXT_SHAPE = { type: 'string', minLength: 1 };

function identifier<Output, Input>(
  shape: z.GlobalMeta,
  read: (value: unknown) => Output | Fault,
): Field<Output, Input> {
  return define({ ...shape, [EXEMPTION]: 'identifier' }, read);
}

function listOf<Input>(items: z.GlobalMeta, readItem: IdReader): Field<string[], readonly Input[]> {
  return identifier({ type: 'array', items, maxItems: LIMITS.namedIds }, (value) => readList(value, readItem));
}

function money(unit: string): Field<number, number | bigint> {
  return integer(`must be a whole number of ${unit}`, Number.MIN_SAFE_INTEGER);
}

/** The kinds of field that an event's data is made of. Each is a zod schema, so `.optional()` makes it optional. */
export const field = {
  /** The id of an account, a customer or a shop. */
  id: (): Field<string, Id> => identifier(ID_SHAPE, readId),
  /** A list of such ids. Repeats and zero ids are dropped. */
  ids: (): Field<string[], readonly Id[]> => listOf(ID_SHAPE, readId),
  /** A list of role names. */
  roles: (): Field<string[], readonly string[]> => listOf({ type: 'string' }, readName),
  /** The name of a group. */
  group: (): Field<string, Id> => identifier(ID_SHAPE, readName),
  /** The id or key of a page to lead to. It can hold neither a URL nor a path. */
  targetId: (): Field<string, Id> =>
    identifier({ ...ID_SHAPE, pattern: TARGET_ID_PATTERN.source }, (value) => readTargetId(trimmed(value))),
  /** Free text, which must not be blank. Secrets and URLs in it are masked. */
  text: (): Field<string> => define(TEXT_SHAPE, readText),
  /** Free text that is stored as typed, with no masking. */
  verbatim: (): Field<string> => define({ ...TEXT_SHAPE, [EXEMPTION]: 'verbatim' }, readText),
  /** An amount of money in its currency's minor units, such as cents. It may be negative. */
  money: (): Field<number, number | bigint> => money('minor units, such as cents'),
  /** An amount of money in fen, which may be negative. */
  fen: (): Field<number, number | bigint> => money('fen'),
  /** A whole number from 0 up. */
  count: (): Field<number, number | bigint> => integer('must be a whole number, 0 or more', 0),
  /** An RFC 3339 time with an offset. */
  time: (): Field<Date, string | Date> => define({ type: 'string', format: 'date-time' }, readTime),
  /** A calendar day like `2031-05-20`, which is the same day in every zone. */
  day: (): Field<string> => identifier({ type: 'string', format: 'date' }, readDay),
  /** A switch: `true`, `false`, 1 or 0. */
  flag: (): Field<boolean, boolean | 0 | 1> =>
    define({ enum: [true, false, 1, 0] }, (value) =>
      typeof value === 'boolean' || value === 0 || value === 1
        ? Boolean(value)
        : new Fault('must be true, false, 1 or 0'),
    ),
  /** One of a fixed set of words. */
  oneOf: <const Word extends string>(words: readonly Word[]): Field<Word> =>
    identifier({ type: 'string', enum: [...words] }, (given) => {
      const value = trimmed(given);
      const word = words.find((each) => each === given || each === value);
      return word ?? (value === '' ? missing : new Fault(`must be one of ${words.join(', ')}`));
    }),
};
