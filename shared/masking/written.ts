import type { Values } from '../contract/envelope.js';
import { type Kind, type MaskedData, mapStrings, prepare } from './fields.js';
import { maskEvident, mayHoldSecret } from './mask.js';
import { isIdentifier } from './tokens.js';

/** Writes one text, such as a title, from an event's fields. It gives nothing if the template fails on them. */
export type Write = (values: Values) => string;
type Span = readonly [start: number, end: number, isVerbatim: boolean];

// A template is any function, so its fields carry no markers: it could not compare, cut or parse them. It is instead run
// again with one field disguised, and the text that changes came from that field. Nothing of such a run is stored.
// The disguise keeps a text's length and inner punctuation, for a template that cuts it or takes it apart.
const DISGUISES = new Map([...'023456789'].map((digit) => [digit, '1'])).set('1', '2').set('x', 'y').set('X', 'y');
const disguise = (text: string): string =>
  text.replace(/[^\s"',./:=?&]|^\S|\S$/g, (sign) => DISGUISES.get(sign) ?? 'x');
const DISGUISED = /^[xy12\s"',./:=?&]*$/i;
const MARKED = /\0(?:[\s"',./:=?&]*\0)*/g;
// Stands for any field. It is masked after a label, after "Basic" or inside a URL, and nowhere else.
const STAND_IN = btoa('a1:b2c3d4');

/** Whether a field that needs no more masking could be taken for a label or a secret. */
const misleads = (text: string, kind: Kind): boolean =>
  kind === 'identifier' ? maskEvident(text) !== text && isIdentifier(text) : mayHoldSecret(text);

/** Marks the words of the links and secrets that were typed, unless the template's `other` text has them too. */
function markTypedWords(text: string, typed: string, other: string): string {
  const own = new Set(typed.toLowerCase().match(/\w+/g));
  for (const word of `${maskEvident(typed)} ${other}`.toLowerCase().match(/\w+/g) ?? []) own.delete(word);
  return text.replace(/\w+/g, (word) => (own.has(word.toLowerCase()) ? '\0'.repeat(word.length) : word));
}

/** Where the verbatim strings are printed, or the misleading ones. What a template reworks counts as its own words. */
function spansOf(text: string, write: Write, { values, unmasked, planFor }: MaskedData, isVerbatim: boolean): Span[] {
  const spansIn = (marked: string): Span[] =>
    Array.from(marked.matchAll(MARKED), (run) => [run.index, run.index + run[0].length, isVerbatim]);
  return Object.entries(values).flatMap(([name, value]) => {
    const sought: string[] = [];
    const disguised = mapStrings(value, planFor(name), (string, kind) => {
      if (kind === 'verbatim' ? !isVerbatim : isVerbatim || !misleads(string, kind)) return string;
      sought.push(string);
      return disguise(string);
    });
    if (sought.length === 0) return [];
    const other = write({ ...values, [name]: disguised });
    const changed = spansIn(text.replace(/./gs, (sign, at) => (sign === other[at] ? sign : '\0')));
    const isOnlyDisguised = ([start, end]: Span): boolean => DISGUISED.test(other.slice(start, end));
    if (other.length === text.length && changed.every(isOnlyDisguised)) return changed;
    // A verbatim link stays even if it is reworked, unless an unmasked field may stand beside it.
    return isVerbatim && values !== unmasked ? spansIn(markTypedWords(text, sought.join('\n'), other)) : [];
  });
}

/** Masks the words between the spans. */
function maskAround(text: string, spans: Span[], maskWords: (words: string) => string): string {
  let masked = '';
  let read = 0;
  for (const [start, end, isVerbatim] of spans.sort(([one], [other]) => one - other)) {
    if (end <= read) continue;
    // A field counts as words if it follows a label or is inside a URL, or if a colon makes it the next one's label.
    const before = text.slice(Math.max(read, start - 200), start) + STAND_IN;
    if (!isVerbatim && (/[:：=]/.test(text.charAt(end)) || !maskEvident(before).endsWith(STAND_IN))) continue;
    masked += maskWords(text.slice(read, start)) + text.slice(Math.max(read, start), end);
    read = end;
  }
  return masked + maskWords(text.slice(read));
}

/** Masks what only the finished text shows, such as a field after the template's label, or all if no field was masked. */
export function maskWritten(text: string, write: Write, data: MaskedData): string {
  if (data.values === data.unmasked) return maskAround(text, spansOf(text, write, data, true), prepare);
  if (!mayHoldSecret(text)) return text;
  const verbatim = spansOf(text, write, data, true);
  if (verbatim.length === 0 && maskEvident(text) === text) return text;
  return maskAround(text, [...verbatim, ...spansOf(text, write, data, false)], maskEvident);
}
