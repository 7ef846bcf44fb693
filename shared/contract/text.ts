const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** The text as PostgreSQL can store it: without NUL, and with U+FFFD for half an emoji. */
export function clean(text: string): string {
  return (text.includes('\0') ? text.replaceAll('\0', '') : text).toWellFormed();
}

// Embeddings, overrides and isolates. One that is left open changes the direction of all that follows it.
const DIRECTION_CONTROL = /[\u202a-\u202e\u2066-\u2069]/g;
const CLOSED_PAIR_OR_CONTROL =
  /([\u202a\u202b\u202d\u202e][^\u202a-\u202e\u2066-\u2069]*\u202c|[\u2066-\u2068][^\u202a-\u202e\u2066-\u2069]*\u2069)|[\u202a-\u202e\u2066-\u2069]/g;

/** The text without the characters that override its direction. Right-to-left letters and marks stay. */
export function withoutDirectionControls(text: string): string {
  return text.search(DIRECTION_CONTROL) < 0 ? text : text.replace(DIRECTION_CONTROL, '');
}

/** The text with only those direction controls that it closes itself, and that so affect nothing around it. */
export function withoutOpenDirectionControls(text: string): string {
  return text.replace(CLOSED_PAIR_OR_CONTROL, '$1');
}

/** The index at which the text's first `count` code points end. */
function endOf(text: string, count: number): number {
  let index = 0;
  for (let seen = 0; seen < count && index < text.length; seen++) {
    index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  }
  return index;
}

/** Shortens a text to `limit` code points, the last of them an ellipsis, without splitting what shows as one character. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const limitEnd = endOf(text, limit);
  if (limitEnd === text.length) return text;
  const end = endOf(text, limit - 1);
  // A first character that alone is over the limit has to be split.
  const boundary = graphemes.segment(text.slice(0, limitEnd)).containing(end)?.index || end;
  return `${text.slice(0, boundary)}…`;
}
