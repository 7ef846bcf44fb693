import { LIMITS } from '../contract/constants.js';
import type { Text } from './entry.js';
import { callEntry, entryFault } from './entry-fault.js';
import { mask, mayHoldSecret } from './mask.js';
import { FIELD_END } from './masking/patterns.js';
import { clean, cut } from './text.js';

type Values = Record<string, unknown>;
type Write = (data: Values) => Text;

// What JavaScript prints for a value that is not there.
const HOLE = /undefined|NaN|\[object [A-Z]|Invalid Date|(?<![A-Za-z])null(?![A-Za-z])/;
const HOLE_WORDS = /[Uu]ndefined|UNDEFINED|NaN|\[object |Invalid Date|[Nn]ull|NULL/g;

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

/** One part of the text, written again from changed strings. Undefined if the template cannot take them. */
function rewrite(write: Write, data: Values, part: keyof Text, change: (text: string) => string): string | undefined {
  try {
    return String(write(mapStrings(data, change) as Values)[part]);
  } catch {
    return undefined;
  }
}

/** A user may type "undefined" too. It is a hole only if it is still there once the data is free of such words. */
function hasHole(text: string, write: Write, data: Values, part: keyof Text): boolean {
  if (!HOLE.test(text)) return false;
  const defuse = (value: string): string => clean(value).replace(HOLE_WORDS, 'x');
  return HOLE.test(rewrite(write, data, part, defuse) ?? text);
}

/** Masks the text. A secret that begins in a field ends with it, so that the template's next words are kept. */
function maskWithinFields(text: string, write: Write, data: Values, part: keyof Text): string {
  const masked = mask(text);
  if (masked === text) return text;
  const markEnd = (value: string): string => {
    const field = clean(value);
    const isCode = /^[\w.-]+$/.test(field) && !text.includes(field);
    return mayHoldSecret(field) && !isCode ? field + FIELD_END : field;
  };
  const marked = rewrite(write, data, part, markEnd);
  // A template that measures or escapes a field writes something else with the marks, and has to do without.
  return marked !== undefined && clean(marked) === text ? clean(mask(marked)) : masked;
}

function finish(written: Text | undefined, write: Write, data: Values, part: keyof Text, limit: number): string {
  const raw = written?.[part];
  if (typeof raw !== 'string') throw entryFault(`gave no ${part}`);
  const text = clean(raw);
  if (text.trim() === '') throw entryFault(`gave an empty ${part}`);
  if (hasHole(text, write, data, part)) {
    throw entryFault(`left a hole in the ${part}: it printed a value that is absent, or is neither text nor a number`);
  }
  return cut(maskWithinFields(text, write, data, part), limit);
}

/** Runs a template and makes its text fit to store: whole, masked, well formed and within the limits. */
export function compose(write: Write, data: Values): Text {
  const written = callEntry('text', () => write(data));
  return {
    title: finish(written, write, data, 'title', LIMITS.titleLength),
    body: finish(written, write, data, 'body', LIMITS.bodyLength),
  };
}
