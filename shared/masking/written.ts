import { withoutDirectionControls } from '../contract/text.js';
import { type MaskedData, stringsOf, type Values } from './fields.js';
import { mask, maskEvident, mayHoldSecret } from './mask.js';
import { type Span, spansOf } from './origins.js';

/** Writes texts, such as a title and a body, from an event's fields. */
type Template<Key extends string> = (values: Values) => Record<Key, unknown>;

// Stands for a field in the template's words. It is masked after a label, after "Basic" or inside a URL, and nowhere else.
const STAND_IN = btoa('a1:b2c3d4');
// A field that one of these follows may be the label of the next.
const COLON = /[:：=]/;

/** Masks the pieces around the verbatim spans. A piece's outline has a stand-in for each of its other spans. */
function maskAround(text: string, spans: Span[], maskPiece: (piece: string, outline: string) => string): string {
  let masked = '';
  let outline = '';
  let pieceStart = 0;
  let read = 0;
  for (const { start, end, kind } of spans) {
    if (end <= read || (kind !== 'verbatim' && COLON.test(text.charAt(end)))) continue;
    const from = Math.max(start, read);
    outline += text.slice(read, from) + (kind === 'verbatim' ? '' : STAND_IN);
    read = end;
    // A piece ends with a masked field, so that a label in the field cannot hide the template's words.
    if (kind === 'identifier') continue;
    const pieceEnd = kind === 'verbatim' ? from : end;
    masked += maskPiece(text.slice(pieceStart, pieceEnd), outline) + text.slice(pieceEnd, end);
    outline = '';
    pieceStart = end;
  }
  return masked + maskPiece(text.slice(pieceStart), outline + text.slice(read));
}

/** Masks what only a template's finished text shows: a URL that it built, or a field after its label. */
export function maskWritten<Key extends string>(
  text: string,
  template: Template<Key>,
  key: Key,
  data: MaskedData,
): string {
  if (!mayHoldSecret(text)) return text;
  const strings = stringsOf(data);
  if (strings.some((string) => string.text === text && string.kind !== 'identifier')) return text;
  if (strings.every(({ kind }) => kind !== 'verbatim') && maskEvident(text) === text) return text;
  const spans = spansOf(text, (values) => template(values)[key], data, true);
  return maskAround(text, spans, (piece, outline) => (maskEvident(outline) === outline ? piece : maskEvident(piece)));
}

/** Masks a text that a template wrote from the unmasked fields, all but what is verbatim. */
export function maskWhole<Key extends string>(
  text: string,
  template: Template<Key>,
  key: Key,
  data: MaskedData,
): string {
  const spans = spansOf(text, (values) => template(values)[key], { ...data, values: data.unmasked }, false);
  const verbatim = spans.filter(({ kind }) => kind === 'verbatim');
  return maskAround(text, verbatim, (piece) => mask(withoutDirectionControls(piece)));
}
