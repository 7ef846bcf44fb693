import { LIMITS } from '../../../shared/contract/constants.js';
import { isJsonObject } from '../../../shared/contract/envelope.js';
import { type Columns, checkEncoding, LineError, type RecordSink } from './columns.js';

/** `JSON.parse` would round such an id, perhaps to somebody else's. A quote inside a string has a backslash before it. */
const LARGE_ID = /(?<=[^\\]"\s*:\s*)-?\d{16,}(?=\s*[,}])/g;

function parseLine(line: number, text: string): Record<string, unknown> {
  checkEncoding(line, text);
  try {
    const value = JSON.parse(/\d{16}/.test(text) ? text.replace(LARGE_ID, '"$&"') : text);
    if (isJsonObject(value)) return value;
  } catch {
    // The parser's message would add nothing to the line's number.
  }
  throw new LineError(line, 'This is not a whole JSON object. Write one on each line. The file may be cut off.');
}

/** Reads one JSON object from each line that is not blank. */
export async function readJsonLines(text: AsyncIterable<string>, columns: Columns, sink: RecordSink): Promise<void> {
  let line = 0;
  function readLine(content: string): void {
    line++;
    if (content.trim() === '') return;
    const record = parseLine(line, content);
    const data: Record<string, unknown> = {};
    for (const name in record) data[columns.add(line, name)] = record[name];
    sink(line, data);
  }

  let rest = '';
  for await (const chunk of text) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() as string;
    for (const content of lines) readLine(content);
    if (rest.length > LIMITS.eventBytes) throw new LineError(line + 1, 'The line is too long for one record.');
  }
  readLine(rest);
}
