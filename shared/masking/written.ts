import type { Values } from '../contract/envelope.js';
import { type Kind, type MaskedData, mapStrings, prepare } from './fields.js';
import { isIdentifier, maskEvident, mayHoldSecret } from './mask.js';
import { URL } from './shapes.js';

/** Writes one text, such as a title, from an event's fields. It gives nothing if the template fails on them. */
export type Write = (values: Values) => string;
type Span = readonly [start: number, end: number, isVerbatim: boolean];
const spanOf = (run: RegExpExecArray, isVerbatim: boolean): Span => [run.index, run.index + run[0].length, isVerbatim];

// A template is any function, so its fields carry no markers: it could not compare, cut or parse them. It is instead run
// again with one field disguised, and the text that changes came from that field. Nothing of such a run is stored.
// The disguise keeps a text's length and inner punctuation, for a template that cuts it or takes it apart.
const DISGUISES = new Map([...'023456789'].map((digit) => [digit, '1'])).set('1', '2').set('x', 'y').set('X', 'y');
const disguise = (text: string): string =>
  text.replace(/[^\s"',./:=?&]|^\S|\S$/g, (sign) => DISGUISES.get(sign) ?? 'x');
const DISGUISED = /^[xy12\s"',./:=?&]*$/i;
const CHANGED = /\0(?:[\s"',./:=?&]*\0)*/g;
// Stands for any field. It is masked after a label, after "Basic" or inside a URL, and nowhere else.
const STAND_IN = btoa('a1:b2c3d4');

/** Whether a field that needs no more masking could be taken for a label or a secret. */
const misleads = (text: string, kind: Kind): boolean =>
  kind === 'identifier' ? maskEvident(text) !== text && isIdentifier(text) : mayHoldSecret(text);

/** Where a text has links that were typed, even if they are cut, or have another scheme or letter case. */
function linksIn(text: string, typed: string): Span[] {
  const wasTyped = ([link]: RegExpExecArray): boolean => typed.includes(link.toLowerCase().replace(/^\w+:|\/$/g, ''));
  return [...text.matchAll(URL)].filter(wasTyped).map((link) => spanOf(link, true));
}

/** Where the verbatim strings are printed, or the misleading ones. Of what a template reworks, only links are found. */
function spansOf(text: string, write: Write, { values, planFor }: MaskedData, isVerbatim: boolean): Span[] {
  return Object.entries(values).flatMap(([name, value]) => {
    const sought: string[] = [];
    const disguised = mapStrings(value, planFor(name), (string, kind) => {
      if (kind === 'verbatim' ? !isVerbatim : isVerbatim || !misleads(string, kind)) return string;
      sought.push(string);
      return disguise(string);
    });
    if (sought.length === 0) return [];
    const other = write({ ...values, [name]: disguised });
    const marked = text.replace(/./gs, (sign, at) => (sign === other[at] ? sign : '\0'));
    const changed = [...marked.matchAll(CHANGED)].map((run) => spanOf(run, isVerbatim));
    const isOnlyDisguised = ([start, end]: Span): boolean => DISGUISED.test(other.slice(start, end));
    if (other.length === text.length && changed.every(isOnlyDisguised)) return changed;
    return isVerbatim ? linksIn(text, sought.join('\n').toLowerCase()) : [];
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
