const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;
const STRING_OR_BRACKET = new RegExp(`${STRING}|[{}[\\]]`, 'g');
const STRING_OR_SPACING = new RegExp(`(${STRING})|\\s+`, 'g');

/**
 * The `data` object in an event's valid JSON, as it was written but without the spacing; "null" if there is none.
 * Parsing it and writing it again would round large integers.
 */
export function dataAsWritten(json: string): string {
  let data = 'null';
  let depth = 0;
  let key = '""';
  let memberStart = 0;
  STRING_OR_BRACKET.lastIndex = 0;
  for (let match = STRING_OR_BRACKET.exec(json); match; match = STRING_OR_BRACKET.exec(json)) {
    const [token] = match;
    if (token === '{' || token === '[') {
      depth++;
      if (depth === 2) memberStart = match.index;
    } else if (token === '}' || token === ']') {
      depth--;
      if (depth === 1 && JSON.parse(key) === 'data') data = json.slice(memberStart, match.index + 1);
    } else if (depth === 1) key = token;
  }
  return /\s/.test(data) ? data.replace(STRING_OR_SPACING, '$1') : data;
}
