// A template is any function, so its fields carry no markers: it could not compare, cut or parse them. It is instead run
// again with one field disguised, and the text that changes came from that field. Nothing of such a run is stored, and
// since only differences count, no field can pass itself off as another.
import { clean } from '../contract/text.js';
import { type FieldString, type Kind, type MaskedData, stringsOf, type Values } from './fields.js';
import { maskEvident, mayHoldSecret } from './mask.js';

/** Writes one text from an event's fields. It may throw. */
type Write = (values: Values) => unknown;

/** The part of a text that one field gave. */
export interface Span {
  start: number;
  end: number;
  kind: Kind;
}

// The first disguise shows exactly where a field is. The second keeps its form, for a template that takes it apart.
const blank = (text: string): string => '\ufffc'.repeat(text.length);
const scramble = (text: string): string =>
  text
    .replace(/\p{L}/gu, (letter) => (/x/i.test(letter) ? 'y' : 'x').repeat(letter.length))
    .replace(/\d/g, (digit) => (digit === '1' ? '2' : '1'));
const DISGUISED = '\ufffcxyXY12';
const LETTER_OR_DIGIT = /[\p{L}\d]/u;

/** Where a disguise shows in the other text, or nothing if that differs in any further way. */
function disguisedSpans(text: string, other: string, kind: Kind): Span[] | undefined {
  if (other.length !== text.length) return undefined;
  if (other === text) return [];
  const spans: Span[] = [];
  for (let index = 0, last: Span | undefined; index < text.length; index++) {
    if (text.charCodeAt(index) === other.charCodeAt(index)) continue;
    if (!DISGUISED.includes(other.charAt(index))) return undefined;
    if (!last || (last.end < index && LETTER_OR_DIGIT.test(text.slice(last.end, index)))) {
      last = { start: index, end: index, kind };
      spans.push(last);
    }
    last.end = index + 1;
  }
  return spans;
}

/** All that lies between the first and the last difference. */
function changedSpan(text: string, other: string, kind: Kind): Span {
  let start = 0;
  let end = text.length;
  while (start < end && text[start] === other[start]) start++;
  while (start < end && text[end - 1] === other[end - 1 + other.length - text.length]) end--;
  return { start, end, kind };
}

/** Whether it matters where a string is printed: it stays as typed, or could be taken for a label or a secret. */
function matters(text: string, kind: Kind): boolean {
  return kind === 'verbatim' || (mayHoldSecret(text) && (kind === 'masked' || /^[\w.-]+$/.test(text)));
}

/** What the template writes with one field's strings of one kind in disguise. It is empty if the template fails. */
function writeDisguised(write: Write, values: Values, { field, kind }: FieldString, disguise: typeof blank): string {
  const change = (text: string, its: Kind): string => (its === kind && matters(text, kind) ? disguise(text) : text);
  try {
    return clean(String(write({ ...values, [field.name]: field.walk(values[field.name], change) })));
  } catch {
    return '';
  }
}

/**
 * The parts of a text that came from the strings that matter, in order. What a template changes beyond recognition
 * counts as its own words. With `keepReworked`, it stays verbatim if the field has something to keep, such as a link.
 */
export function spansOf(text: string, write: Write, data: MaskedData, keepReworked: boolean): Span[] {
  let strings = stringsOf(data).filter((string) => matters(string.text, string.kind));
  let spans: Span[] = [];
  while (strings.length > 0) {
    const source = strings[0] as FieldString;
    const { field, kind } = source;
    const isAlike = (string: FieldString): boolean => string.field === field && string.kind === kind;
    const hasSomethingToKeep = (string: FieldString): boolean =>
      isAlike(string) && maskEvident(string.text) !== string.text;
    const written = (disguise: typeof blank): string => writeDisguised(write, data.values, source, disguise);
    const found = disguisedSpans(text, written(blank), kind) ?? disguisedSpans(text, written(scramble), kind);
    if (found) spans = spans.concat(found);
    else if (keepReworked && kind === 'verbatim' && strings.some(hasSomethingToKeep)) {
      spans.push(changedSpan(text, written(scramble), kind));
    }
    strings = strings.filter((string) => !isAlike(string));
  }
  return spans.sort((one, other) => one.start - other.start);
}
