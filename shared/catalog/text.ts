const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** The text as PostgreSQL can store it: without NUL, and with U+FFFD for half an emoji. */
export function clean(text: string): string {
  return (text.includes('\0') ? text.replaceAll('\0', '') : text).toWellFormed();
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
