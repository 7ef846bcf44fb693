import { LIMITS } from '../contract/constants.js';
import { clean, cut } from '../contract/text.js';
import { type MaskedData, stringsOf, type Values } from '../masking/fields.js';
import { maskWhole, maskWritten } from '../masking/written.js';
import { callEntry, entryFault, type TemplateText, type Text } from './entry.js';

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

function finish(write: Write, data: MaskedData, maskText: typeof maskWritten): Text {
  const written: TemplateText | undefined = callEntry('text', () => write(data.values));
  const title = maskText(checked(written, 'title', data), (values) => write(values).title, data);
  const body =
    written?.body === null ? '' : maskText(checked(written, 'body', data), (values) => write(values).body, data);
  return { title: cut(title, LIMITS.titleLength), body: cut(body, LIMITS.bodyLength) };
}

/** Runs a template, and makes its text fit to store: whole, masked, well formed and within the limits. */
export function compose(write: Write, data: MaskedData): Text {
  try {
    return finish(write, data, maskWritten);
  } catch {
    // The template may parse a field that masking has broken, as in `new URL(data.link).hostname`.
    return finish(write, { ...data, values: data.unmasked }, maskWhole);
  }
}
