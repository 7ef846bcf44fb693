import { UsageError } from '../../shared/contract/errors.js';

/** One event of a file, not yet checked. */
export interface FileEvent {
  /** The line on which it starts. */
  line: number;
  value: Record<string, unknown>;
  /** Its `data` as written, less the spacing: parsing and writing it again would round large integers. */
  data: string;
}

const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/.source;
const TOKEN = new RegExp(`${STRING}|[{}[\\]]`, 'g');
const SPACING = new RegExp(`(${STRING})|\\s+`, 'g');
const NOT_SPACE = /\S|$/g;
const LINE_BREAK = /\r\n?|\n|$/g;

function search(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

/** Finds the line of an index. It moves only forwards, so a whole file is counted once. */
function createLineCounter(text: string): (index: number) => number {
  let line = 0;
  let next = 0;
  return (index) => {
    for (; next <= index; line++) {
      const lineBreak = search(LINE_BREAK, text, next);
      next = lineBreak + (text.startsWith('\r\n', lineBreak) ? 2 : 1);
    }
    return line;
  };
}

/** Where the object that starts at an index ends, and the keys and text of the objects directly inside it. */
function scanObject(text: string, start: number): { end: number; members: [key: string, json: string][] } {
  const members: [string, string][] = [];
  let [depth, key, memberStart] = [0, '', 0];
  TOKEN.lastIndex = start;
  for (let token = TOKEN.exec(text); token; token = TOKEN.exec(text)) {
    const [found] = token;
    if (found === '{' || found === '[') {
      if (++depth === 2) memberStart = token.index;
    } else if (found === '}' || found === ']') {
      if (--depth === 0) return { end: TOKEN.lastIndex, members };
      if (depth === 1) members.push([key, text.slice(memberStart, TOKEN.lastIndex)]);
    } else if (depth === 1) key = found;
  }
  return { end: text.length, members };
}

function parseEvent(json: string, line: number): Record<string, unknown> {
  try {
    return JSON.parse(json);
  } catch {
    // The parser's own message would quote the event.
    throw new UsageError(`Line ${line}: the event that starts here is not valid JSON.`);
  }
}

/** Yields the events of one object, an array or a sequence of objects, however they are spread over lines. */
export function* splitEvents(text: string): Generator<FileEvent> {
  const lineAt = createLineCounter(text);
  let at = search(NOT_SPACE, text, 0);
  if (at === text.length) throw new UsageError('The input is empty.');
  const expected = (what: string): UsageError => new UsageError(`Line ${lineAt(at)}: expected ${what}.`);
  const skip = (character: string): boolean => {
    if (text[at] !== character) return false;
    at = search(NOT_SPACE, text, at + 1);
    return true;
  };
  const take = (): FileEvent => {
    if (text[at] !== '{') throw expected('an event, which is a JSON object');
    const line = lineAt(at);
    const { end, members } = scanObject(text, at);
    const value = parseEvent(text.slice(at, end), line);
    const data = members.findLast(([key]) => JSON.parse(key) === 'data')?.[1] ?? 'null';
    at = search(NOT_SPACE, text, end);
    return { line, value, data: /\s/.test(data) ? data.replace(SPACING, '$1') : data };
  };
  while (at < text.length) {
    if (!skip('[')) yield take();
    else if (!skip(']')) {
      do yield take();
      while (skip(','));
      if (!skip(']')) throw expected('"," or "]" after an event');
    }
  }
}
