// What each kind of field accepts, as JSON Schema. Producers check events with these in other languages, so a pattern
// uses nothing that Python or Java would read differently: no \d, \w, \s or \p, no flag and no "$".
import { z } from 'zod';
import { LIMITS, TARGET_ID_PATTERN } from '../contract/constants.js';
import { TIME_PATTERN, ZERO_TIME_PATTERN } from './time.js';

/** A JSON Schema. */
export type JsonSchema = Record<string, unknown>;

/** The end of the text. In Python and Java, "$" also matches before a last line break. */
export const END = '(?![\\s\\S])';

/** What `trim` drops. */
const SPACES = '\\t-\\r \\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff';
const PADDING = `[${SPACES}]*`;
const PRINTABLE = '[^\\x00-\\x1f\\x7f-\\x9f\\ud800-\\udfff]';
const SAFE_INTEGER = { minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };

const padded = (pattern: string): string => `^${PADDING}(?:${pattern})${PADDING}${END}`;
const matching = (pattern: string): JsonSchema => ({ type: 'string', pattern });
const unanchored = ({ source }: RegExp): string => source.replace(/^\^|\$$/g, '').replaceAll('\\d', '[0-9]');
const literal = (word: string): string => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The pattern of a word in any letter case, with `between` allowed between its letters. */
export function inAnyCase(word: string, between = ''): string {
  return Array.from(word, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`).join(between);
}

/** The pattern of 1 to `length` printable characters. */
export const printable = (length: number): string => `^${PRINTABLE}{1,${length}}${END}`;

/** The pattern of the whole numbers from 0 to `max`: those with fewer digits, or with a smaller digit at some place. */
function digitsUpTo(max: number): string {
  const digits = String(max);
  const smaller = Array.from(digits).flatMap((digit, place) =>
    digit === '0' ? [] : [`${digits.slice(0, place)}[0-${Number(digit) - 1}][0-9]{${digits.length - place - 1}}`],
  );
  return `0*(?:[0-9]{1,${digits.length - 1}}|${smaller.join('|')}|${digits})`;
}

// In each of the following, `not` holds the values which mean that the field is absent.
const BLANK = matching(`^${PADDING}${END}`);
const ZERO_NAME = { anyOf: [{ const: 0 }, BLANK, matching(padded('0'))] };
const ZERO_TIME = { anyOf: [BLANK, matching(`^${PADDING}(?:${unanchored(ZERO_TIME_PATTERN)})`)] };
const STRING_OR_INTEGER = { type: ['string', 'integer'], ...SAFE_INTEGER };

const DAY = unanchored(z.regexes.date);
const DAY_WITH_OPTIONAL_HYPHENS = DAY.replace(/-(?![^[]*\])/g, '-?');
const SAFE_DIGITS = digitsUpTo(Number.MAX_SAFE_INTEGER);

function flagSchema(values: unknown[], words: string[]): JsonSchema {
  return { anyOf: [{ enum: values }, matching(padded(words.map((word) => inAnyCase(word)).join('|')))] };
}

/** The values of a flag that is on. */
export const ON = flagSchema([true, 1], ['true', 't', '1']);

/** The values of a flag that is off. */
export const OFF = flagSchema([false, 0], ['false', 'f', '0']);

/** The schema of each kind of value. */
export const VALUE_SCHEMAS = {
  id: { title: 'id', ...STRING_OR_INTEGER, pattern: printable(LIMITS.recipientIdLength), not: { enum: [0, '0', ''] } },
  name: {
    title: 'name',
    ...STRING_OR_INTEGER,
    pattern: padded(`${PRINTABLE}{1,${LIMITS.recipientIdLength}}`),
    not: ZERO_NAME,
  },
  targetId: {
    title: 'target id',
    ...STRING_OR_INTEGER,
    minimum: 1,
    pattern: padded(unanchored(TARGET_ID_PATTERN)),
    not: ZERO_NAME,
  },
  text: { title: 'text', ...STRING_OR_INTEGER, not: matching(`^[\\x00${SPACES}]*${END}`) },
  money: { title: 'amount', ...STRING_OR_INTEGER, pattern: padded(`-?${SAFE_DIGITS}`), not: BLANK },
  count: { title: 'count', ...STRING_OR_INTEGER, minimum: 0, pattern: padded(`${SAFE_DIGITS}|-0+`), not: BLANK },
  // The format "date-time" would refuse the other spellings that are read.
  time: {
    title: 'time',
    ...matching(padded(`(?=${DAY_WITH_OPTIONAL_HYPHENS})${unanchored(TIME_PATTERN)}`)),
    not: ZERO_TIME,
  },
  day: { title: 'day', ...matching(padded(DAY)), not: ZERO_TIME },
  flag: { title: 'flag', anyOf: [ON, OFF], not: BLANK },
} satisfies Record<string, JsonSchema>;

/** The schema of one of these words. */
export function wordSchema(words: readonly string[]): JsonSchema {
  const pattern = padded(
    words
      .filter((word) => word === word.trim())
      .map(literal)
      .join('|'),
  );
  const absent = words.includes('') ? {} : { not: BLANK };
  return { title: 'word', type: 'string', anyOf: [{ enum: words }, { pattern }], ...absent };
}

/** The schema that also takes a field's absent values, and these `empty` ones. */
export function orAbsent(schema: JsonSchema, empty: unknown[]): JsonSchema {
  const { not, ...present } = schema;
  // `.nullable()` wraps a field's schema once more.
  const absent = not ?? (schema.anyOf as JsonSchema[] | undefined)?.[0]?.not;
  return { anyOf: [present, { enum: empty }, ...(absent ? [absent] : [])] };
}

/** The schema of a list, whose absent items are dropped. */
export function listSchema(item: JsonSchema): JsonSchema {
  return { type: 'array', items: orAbsent(item, [null]), maxItems: LIMITS.namedIds };
}
