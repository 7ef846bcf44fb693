import { LIMITS } from '../contract/constants.js';
import { clean, cut, withoutDirectionControls } from '../contract/text.js';
import type { MaskedData } from '../masking/fields.js';
import { mask, maskEvident, mayHoldSecret } from '../masking/mask.js';
import type { TemplateText, Text } from './entry.js';
import { callEntry, entryFault } from './entry-fault.js';

// What JavaScript prints for a value that is not there.
const HOLE = /undefined|NaN|\[object [A-Z]|Invalid Date|(?<![A-Za-z])null(?![A-Za-z])/;
const HOLE_IN_ANY_CASE = /undefined|nan|\[object |invalid date|null/i;
const COLONS = [':', '：', '='];

/** Whether the template printed a missing value. A user may type "undefined" too, and that is no hole. */
function hasHole(text: string, { strings }: MaskedData): boolean {
  if (!HOLE.test(text)) return false;
  const typed = [...new Set(strings)].filter((value) => HOLE_IN_ANY_CASE.test(value));
  const printedWhole = typed.filter((value) => text.includes(value));
  const rest = printedWhole.reduce((remaining, value) => remaining.replaceAll(value, ' '), text);
  // The template may have shortened a field, or changed its case.
  const reworked = typed
    .filter((value) => !text.includes(value))
    .join(' ')
    .toLowerCase();
  return (rest.match(new RegExp(HOLE, 'g')) ?? []).some((hole) => !reworked.includes(hole.toLowerCase()));
}

/** Cuts the text after each field that was masked by itself, so that a label in it cannot hide the template's words. */
function piecesOf(text: string, fields: readonly string[]): string[] {
  const ends = new Set([text.length]);
  for (const field of fields) {
    for (let index = text.indexOf(field); index >= 0; index = text.indexOf(field, index + field.length)) {
      ends.add(index + field.length);
    }
  }
  const sorted = [...ends].sort((one, other) => one - other);
  return sorted.map((end, position) => text.slice(sorted[position - 1] ?? 0, end));
}

/** Applies `change` to the parts of the text that lie between these strings. */
function between(strings: readonly string[], text: string, change: (part: string) => string): string {
  const printed = new Set(strings.filter((value) => value !== '' && text.includes(value)));
  const [first, ...others] = [...printed].sort((one, other) => other.length - one.length);
  if (first === undefined) return change(text);
  return text
    .split(first)
    .map((part) => between(others, part, change))
    .join(first);
}

/** Masks what only the finished text shows: a URL that the template built, or a field after the template's label. */
function maskTemplateWords(text: string, { masked, verbatim }: MaskedData): string {
  if (!mayHoldSecret(text)) return text;
  // A field that a colon follows may be the label of the next one, so it is looked at again.
  const finished = masked.filter((field) => !COLONS.some((colon) => text.includes(field + colon)));
  if (!mayHoldSecret(finished.reduce((rest, field) => rest.replace(field, ' '), text))) return text;
  // An excerpt of verbatim text cannot be told from the template's own words.
  if (verbatim.some((typed) => !text.includes(typed) && mayHoldSecret(typed))) return text;
  return between(verbatim, text, (part) => piecesOf(part, finished).map(maskEvident).join(''));
}

/** Masks a text that was written from unmasked fields. */
function maskWhole(text: string, { verbatim }: MaskedData): string {
  return between(verbatim, text, (part) => mask(withoutDirectionControls(part)));
}

function checked(written: TemplateText | undefined, part: keyof Text, data: MaskedData): string {
  const raw = written?.[part];
  if (typeof raw !== 'string') throw entryFault(`gave no ${part}`);
  const text = clean(raw);
  if (text.trim() === '') throw entryFault(`gave an empty ${part}`);
  if (hasHole(text, data)) {
    throw entryFault(`left a hole in the ${part}: it printed a value that is absent, or is neither text nor a number`);
  }
  return text;
}

function finish(written: TemplateText | undefined, data: MaskedData, maskText: typeof maskWhole): Text {
  return {
    title: cut(maskText(checked(written, 'title', data), data), LIMITS.titleLength),
    body: written?.body === null ? '' : cut(maskText(checked(written, 'body', data), data), LIMITS.bodyLength),
  };
}

/** Runs a template, and makes its text fit to store: whole, masked, well formed and within the limits. */
export function compose(write: (values: MaskedData['values']) => TemplateText, data: MaskedData): Text {
  try {
    const written = callEntry('text', () => write(data.values));
    return finish(written, data, maskTemplateWords);
  } catch (error) {
    if (data.masked.length === 0) throw error;
    // The template may parse a field that masking has broken, as in `new URL(data.link).hostname`.
    const written = callEntry('text', () => write(data.unmasked));
    return finish(written, data, maskWhole);
  }
}
