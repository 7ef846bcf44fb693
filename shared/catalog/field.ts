import { z } from 'zod';
import { LIMITS } from '../contract/constants.js';
import { isZeroId, toRecipientId, toTargetId } from '../contract/ids.js';
import { clean } from '../contract/text.js';
import { EXEMPTION } from '../masking/fields.js';
import { type JsonSchema, listSchema, VALUE_SCHEMAS, wordSchema } from './field-schemas.js';
import { parseDay, parseTime, ZERO_TIME_PATTERN } from './time.js';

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

/** The reader behind each field. A field that a team has refined or wrapped is another schema, and has none. */
const READERS = new WeakMap<z.ZodType, (value: unknown) => unknown>();

function define<Output, Input>(schema: JsonSchema, read: (value: unknown) => Output | Fault): Field<Output, Input> {
  const readAny = (value: unknown): Output | Fault => (value === undefined || value === null ? missing : read(value));
  const defined = z
    .transform((value: Input, context): Output => {
      const result = readAny(value);
      if (!(result instanceof Fault)) return result;
      context.issues.push({ code: 'custom', input: value, path: [...result.path], params: { fault: result.text } });
      return z.NEVER;
    })
    .meta(schema);
  READERS.set(defined, readAny);
  return defined;
}

/** A field's good value, or undefined if zod has to decide. Going through zod would allocate 280 bytes a field. */
export function readDirectly(schema: z.ZodType, value: unknown): unknown {
  const result = READERS.get(schema)?.(value);
  return result instanceof Fault ? undefined : result;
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
  if (value.length > LIMITS.namedIds) return new Fault(`has more than ${LIMITS.namedIds} entries`);
  const ids = new Set<string>();
  for (const [index, item] of value.entries()) {
    const id = readItem(item);
    if (typeof id === 'string') ids.add(id);
    else if (id !== missing) return new Fault(id.text, [index]);
  }
  return [...ids];
}

function readText(value: unknown): string | Fault {
  if (Number.isSafeInteger(value)) return String(value);
  if (typeof value !== 'string') return isInexact(value) ? inexact : new Fault('must be a string');
  const text = clean(value);
  return text.trim() === '' ? missing : text;
}

const isZeroTime = (value: unknown): boolean =>
  value === '' || (typeof value === 'string' && ZERO_TIME_PATTERN.test(value));

function readTime(given: unknown): Date | Fault {
  const value = trimmed(given);
  if (isZeroTime(value)) return missing;
  const time = typeof value === 'string' ? parseTime(value) : undefined;
  if (time) return time;
  return typeof value === 'string' && parseTime(`${value}Z`)
    ? new Fault('has no offset; end it with one like Z or +08:00')
    : new Fault('must be an RFC 3339 time with an offset, like 2027-01-02T15:04:05+08:00');
}

function readDay(given: unknown): string | Fault {
  const value = trimmed(given);
  if (isZeroTime(value)) return missing;
  // A driver that reads a day as local midnight writes it as a time on the day before, so no time is taken for a day.
  return typeof value === 'string' && parseDay(value)
    ? value
    : new Fault('must be a day with no time, like 2031-05-20');
}

function integer(schema: { minimum: number }, rule: string): Field<number, number | bigint> {
  const { minimum } = schema;
  return define(schema, (given) => {
    const text = trimmed(given);
    if (text === '') return missing;
    // Protobuf's JSON writes every int64 as a string, and so do some database drivers.
    const value = typeof text === 'string' && /^-?\d+$/.test(text) ? Number(text) : given;
    if (isInexact(value)) return new Fault('is too large to be exact in JSON');
    return typeof value === 'number' && Number.isInteger(value) && value >= minimum ? value : new Fault(rule);
  });
}

const FLAGS = new Map<unknown, boolean>([
  ...[true, 1, 'true', 't', '1'].map((value) => [value, true] as const),
  ...[false, 0, 'false', 'f', '0'].map((value) => [value, false] as const),
]);

/** Whether a flag is on, or undefined if the value is not a flag. Databases export theirs as words. */
export function toFlag(value: unknown): boolean | undefined {
  return FLAGS.get(typeof value === 'string' ? value.trim().toLowerCase() : value);
}

function readFlag(value: unknown): boolean | Fault {
  return toFlag(value) ?? (trimmed(value) === '' ? missing : new Fault('must be true, false, 1 or 0'));
}

/** A field for the names that `convert` knows, such as time zones. */
export function knownName(convert: (value: unknown) => string | null, rule: string): Field<string> {
  return define(VALUE_SCHEMAS.text, (value) => convert(value) ?? (trimmed(value) === '' ? missing : new Fault(rule)));
}

function identifier<Output, Input>(schema: JsonSchema, read: (value: unknown) => Output | Fault): Field<Output, Input> {
  return define({ ...schema, [EXEMPTION]: 'identifier' }, read);
}

function listOf<Input>(item: JsonSchema, readItem: IdReader): Field<string[], readonly Input[]> {
  return identifier(listSchema(item), (value) => readList(value, readItem));
}

function money(unit: string): Field<number, number | bigint> {
  return integer(VALUE_SCHEMAS.money, `must be a whole number of ${unit}`);
}

/** The kinds of field that an event's data is made of. Each is a zod schema, so `.optional()` makes it optional. */
export const field = {
  /** The id of an account, a customer or a shop. */
  id: (): Field<string, Id> => identifier(VALUE_SCHEMAS.id, readId),
  /** A list of such ids. Repeats and zero ids are dropped. */
  ids: (): Field<string[], readonly Id[]> => listOf(VALUE_SCHEMAS.id, readId),
  /** A list of role names. */
  roles: (): Field<string[], readonly string[]> => listOf(VALUE_SCHEMAS.name, readName),
  /** The name of a group. */
  group: (): Field<string, Id> => identifier(VALUE_SCHEMAS.name, readName),
  /** The id or key of a page to lead to. It can hold neither a URL nor a path. */
  targetId: (): Field<string, Id> => identifier(VALUE_SCHEMAS.targetId, (value) => readTargetId(trimmed(value))),
  /** Free text, which must not be blank. Secrets and URLs in it are masked. */
  text: (): Field<string> => define(VALUE_SCHEMAS.text, readText),
  /** Free text that is stored as typed, with no masking. */
  verbatim: (): Field<string> => define({ ...VALUE_SCHEMAS.text, [EXEMPTION]: 'verbatim' }, readText),
  /** Text such as an order number. It is masked as free text is, unless it looks like an identifier. */
  reference: (): Field<string> =>
    define({ ...VALUE_SCHEMAS.text, [EXEMPTION]: 'reference' }, (value) => readText(trimmed(value))),
  /** An amount of money in its currency's minor units, such as cents. It may be negative. */
  money: (): Field<number, number | bigint> => money('minor units, such as cents'),
  /** An amount of money in fen, which may be negative. */
  fen: (): Field<number, number | bigint> => money('fen'),
  /** A whole number from 0 up. */
  count: (): Field<number, number | bigint> => integer(VALUE_SCHEMAS.count, 'must be a whole number, 0 or more'),
  /** An RFC 3339 time with an offset. */
  time: (): Field<Date, string | Date> => define(VALUE_SCHEMAS.time, readTime),
  /** A calendar day like `2031-05-20`, which is the same day in every zone. */
  day: (): Field<string> => identifier(VALUE_SCHEMAS.day, readDay),
  /** A switch: `true`, `false`, 1 or 0, also as a string, or `"t"` or `"f"`. */
  flag: (): Field<boolean, boolean | 0 | 1> => define(VALUE_SCHEMAS.flag, readFlag),
  /** One of a fixed set of words. */
  oneOf: <const Word extends string>(words: readonly Word[]): Field<Word> =>
    identifier(wordSchema(words), (given) => {
      const value = trimmed(given);
      const word = words.find((each) => each === given || each === value);
      return word ?? (value === '' ? missing : new Fault(`must be one of ${words.join(', ')}`));
    }),
};
