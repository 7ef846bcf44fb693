import { LIMITS } from '../contract/constants.js';
import { clean, cut } from '../contract/text.js';
import { type MaskedData, stringsOf, type Values } from '../masking/fields.js';
import { maskWhole, maskWritten } from '../masking/written.js';
import { callEntry, type Details, entryFault, type TemplateText, type Text } from './entry.js';

// What JavaScript prints for a value that is not there.
const HOLE = /undefined|NaN|\[object [A-Z]|Invalid Date|(?<![A-Za-z])null(?![A-Za-z])/;
const HOLE_IN_ANY_CASE = /undefined|nan|\[object |invalid date|null/i;

/** Whether the template printed a missing value. A user may type "undefined" too, and that is no hole. */
function hasHole(text: string, data: MaskedData): boolean {
  if (!HOLE.test(text)) return false;
  const typed = [...new Set(stringsOf(data).map((string) => string.text))].filter((value) =>
    HOLE_IN_ANY_CASE.test(value),
  );
  const printedWhole = typed.filter((value) => text.includes(value));
  const rest = printedWhole.reduce((remaining, value) => remaining.replaceAll(value, ' '), text);
  // The template may have shortened a field, or changed its case.
  const reworked = typed
    .filter((value) => !text.includes(value))
    .join(' ')
    .toLowerCase();
  return (rest.match(new RegExp(HOLE, 'g')) ?? []).some((hole) => !reworked.includes(hole.toLowerCase()));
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

type Write = (values: Values) => TemplateText;

type MaskText = typeof maskWritten;

function finishText(write: Write, data: MaskedData, maskText: MaskText): Text {
  const written: TemplateText | undefined = callEntry('text', () => write(data.values));
  const title = maskText(checked(written, 'title', data), (values) => write(values).title, data);
  const body =
    written?.body === null ? '' : maskText(checked(written, 'body', data), (values) => write(values).body, data);
  return { title: cut(title, LIMITS.titleLength), body: cut(body, LIMITS.bodyLength) };
}

type WriteDetails = (values: Values) => Values | null | undefined;

function finishDetails(write: WriteDetails, data: MaskedData, maskText: MaskText): Details | null {
  const written = callEntry('details', () => write(data.values)) ?? {};
  if (Object.getPrototypeOf(written) !== Object.prototype) throw entryFault('gave details that are not a plain object');
  const finishValue = (key: string, value: unknown): Details[string] => {
    if (typeof value === 'string') return maskText(clean(value), (values) => write(values)?.[key], data);
    if (typeof value === 'boolean' || Number.isFinite(value)) return value as number | boolean;
    throw entryFault('gave details with a value that is not a string, a number or a boolean');
  };

  const present = Object.entries(written).filter(([, value]) => value !== undefined && value !== null);
  if (present.length === 0) return null;
  if (present.length > LIMITS.detailsValues)
    throw entryFault(`gave details of more than ${LIMITS.detailsValues} values`);
  const details = Object.fromEntries(present.map(([key, value]) => [clean(key), finishValue(key, value)]));
  if (Buffer.byteLength(JSON.stringify(details)) <= LIMITS.detailsBytes) return details;
  throw entryFault(`gave details of more than ${LIMITS.detailsBytes} bytes as JSON`);
}

function composer<Writer, Result>(
  finish: (write: Writer, data: MaskedData, maskText: MaskText) => Result,
): (write: Writer, data: MaskedData) => Result {
  return (write, data) => {
    try {
      return finish(write, data, maskWritten);
    } catch {
      // The entry may parse a field that masking has broken, as in `new URL(data.link).hostname`.
      return finish(write, { ...data, values: data.unmasked }, maskWhole);
    }
  };
}

/** Runs a template, and makes its text fit to store: whole, masked, well formed and within the limits. */
export const compose = composer(finishText);

/** Runs an entry's `details`, and makes them fit to store in the same way. It gives null if there are none. */
export const composeDetails = composer(finishDetails);
