// A template is any function, so its fields carry no markers: it could not compare, cut or parse them. It is instead run
// again with one field disguised, and the text that changes came from that field. Nothing of such a run is stored.
import { clean, withoutDirectionControls } from '../contract/text.js';
import { type Kind, type MaskedData, stringsOf, type Values } from './fields.js';
import { mask, maskEvident, mayHoldSecret } from './mask.js';
import { isIdentifier } from './tokens.js';

/** Writes one text, such as a title, from an event's fields. It may throw. */
type Write = (values: Values) => unknown;
type Span = { start: number; end: number; isVerbatim: boolean };

// The disguise keeps a text's length and inner punctuation, for a template that cuts it or takes it apart.
const DISGUISES = new Map([...'023456789'].map((digit) => [digit, '1'])).set('1', '2').set('x', 'y').set('X', 'y');
const disguise = (text: string): string =>
  text.replace(/[^\s"',./:=?&]|^\S|\S$/g, (sign) => DISGUISES.get(sign) ?? 'x');
const PUNCTUATION = /^[\s"',./:=?&]*$/;
// Stands for any field. It is masked after a label, after "Basic" or inside a URL, and nowhere else.
const STAND_IN = btoa('a1:b2c3d4');

/** Whether a field that needs no more masking could be taken for a label or a secret. */
const misleads = (text: string, kind: Kind): boolean =>
  kind === 'masked' ? mayHoldSecret(text) : maskEvident(text) !== text && isIdentifier(text);

function attempt(write: Write, values: Values): string {
  try {
    return clean(String(write(values)));
  } catch {
    return '';
  }
}

/** Where a disguise shows in the other text, or nothing if that differs in any further way. */
function disguisedSpans(text: string, other: string, isVerbatim: boolean): Span[] | undefined {
  if (other.length !== text.length) return undefined;
  const spans: Span[] = [];
  for (let index = 0; index < text.length; index++) {
    if (text[index] === other[index]) continue;
    if (!'xyXY12'.includes(other.charAt(index))) return undefined;
    const last = spans.at(-1);
    if (last && (last.end === index || PUNCTUATION.test(text.slice(last.end, index)))) last.end = index + 1;
    else spans.push({ start: index, end: index + 1, isVerbatim });
  }
  return spans;
}

/** All that lies between the first and the last difference. */
function changedSpan(text: string, other: string): Span {
  let start = 0;
  let end = text.length;
  while (start < end && text[start] === other[start]) start++;
  while (start < end && text[end - 1] === other[end - 1 + other.length - text.length]) end--;
  return { start, end, isVerbatim: true };
}

/** Where the verbatim strings are printed, or the misleading ones. What a template reworks counts as its own words. */
function spansOf(text: string, write: Write, { values, unmasked, fields }: MaskedData, isVerbatim: boolean): Span[] {
  return fields.flatMap(({ name, walk }) => {
    const sought: string[] = [];
    const disguised = walk(values[name], (string, kind) => {
      if (kind === 'verbatim' ? !isVerbatim : isVerbatim || !misleads(string, kind)) return string;
      sought.push(string);
      return disguise(string);
    });
    if (sought.length === 0) return [];
    const other = attempt(write, { ...values, [name]: disguised });
    // A verbatim link stays even if it is reworked, unless an unmasked field may stand beside it.
    const mustStay = (string: string): boolean => isVerbatim && values !== unmasked && maskEvident(string) !== string;
    return disguisedSpans(text, other, isVerbatim) ?? (sought.some(mustStay) ? [changedSpan(text, other)] : []);
  });
}

/** Masks the words between the spans. */
function maskAround(text: string, spans: Span[], maskWords: typeof mask): string {
  let masked = '';
  let read = 0;
  for (const { start, end, isVerbatim } of spans.sort((one, other) => one.start - other.start)) {
    if (end <= read) continue;
    // A field counts as words if it follows a label or is inside a URL, or if a colon makes it the next one's label.
    const before = text.slice(Math.max(read, start - 200), start) + STAND_IN;
    if (!isVerbatim && (/[:：=]/.test(text.charAt(end)) || !maskEvident(before).endsWith(STAND_IN))) continue;
    masked += maskWords(text.slice(read, start)) + text.slice(Math.max(read, start), end);
    read = end;
  }
  return masked + maskWords(text.slice(read));
}

/** Masks what only a template's finished text shows: a URL that it built, or a field after its label. */
export function maskWritten(text: string, write: Write, data: MaskedData): string {
  if (!mayHoldSecret(text)) return text;
  if (stringsOf(data).some((string) => string.text === text && string.kind !== 'identifier')) return text;
  const verbatim = spansOf(text, write, data, true);
  if (verbatim.length === 0 && maskEvident(text) === text) return text;
  return maskAround(text, [...verbatim, ...spansOf(text, write, data, false)], maskEvident);
}

/** Masks a text that a template wrote from the unmasked fields, all but what is verbatim. */
export function maskWhole(text: string, write: Write, data: MaskedData): string {
  return maskAround(text, spansOf(text, write, data, true), (words) => mask(withoutDirectionControls(words)));
}
