import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { CsvError, parse } from 'csv-parse';
import pg from 'pg';
import { LIMITS } from '../../../shared/contract/constants.js';
import { counted } from '../terminal.js';
import { type Columns, checkEncoding, LineError, quoted, type RecordSink } from './columns.js';

const NULL = /^(?:null|\\N)$/i;
/** Excel's line that names the delimiter, which leaves `sep=` as the first cell. */
const DELIMITER_HINT = 'sep=';
/** What psql prints under the header, and after the last row. */
const RULE = /^-{3,}(?:\+-+)*$/;
const FOOTER = /^\((\d+) (?:rows?|行记录)\)$/;

/** What a spreadsheet makes of an id that it takes for a number: 1.23457E+17, 42.0, 1,234 or 12,34,567. */
const NUMBER = /^(?:\d+[.,]\d+e\+?\d+|\d+e\+\d+|\d+[.,]0+|\d{1,3}(?:,\d\d)*(?:[,.'’\s]\d{3})+(?:[.,]0+)?)$/i;
/** Its marks for a text, as in ="007" and '007, and its errors, such as #N/A. Python writes NaN and None. */
const MARK_OR_ERROR = /^(?:=".*"|'\d+|#(?:[Nn]\/[Aa]|#+|[A-Za-z/0]+[!?])|NaN|None)$/;
const INVISIBLE_EDGE = /^\p{Cf}|\p{Cf}$/u;

const TEXT_ARRAY_OID: number = 1009;
const parseTextArray: (text: string) => unknown = pg.types.getTypeParser(TEXT_ARRAY_OID);

/** Reads `a,b`, PostgreSQL's `{a,b}`, or a JSON array as MySQL exports one. */
function readRoles(line: number, cell: string): unknown {
  try {
    if (cell.startsWith('{') && cell.endsWith('}')) return parseTextArray(cell);
    if (/^[[{]/.test(cell)) return JSON.parse(cell);
  } catch {
    throw new LineError(line, `roles is ${quoted(cell)}, which is not a whole list. Write a,b or {a,b}.`);
  }
  if (/[;|\n]/.test(cell)) {
    throw new LineError(line, `roles is ${quoted(cell)}. Write several roles as a,b and one such name as {name}.`);
  }
  return cell.split(',');
}

function readCell(line: number, field: string, cell: string): unknown {
  if (cell === '' || NULL.test(cell)) return null;
  checkEncoding(line, cell);
  if (field === 'roles') return readRoles(line, cell);
  if (cell.includes('\\\\')) {
    throw new LineError(line, `${field} has two backslashes, which mysql and COPY write for one. Use JSON lines.`);
  }
  const isId = field.endsWith('_id') || field === 'group';
  if (isId && INVISIBLE_EDGE.test(cell)) {
    throw new LineError(line, `${field} begins or ends with an invisible character, such as a zero-width space.`);
  }
  if (isId && (NUMBER.test(cell) || MARK_OR_ERROR.test(cell))) {
    throw new LineError(
      line,
      `${field} is ${quoted(cell)}, which looks like an id that a spreadsheet has changed. ` +
        'Export the column as text. If it is the real id, use JSON lines.',
    );
  }
  return cell;
}

/** Turns the rows of a CSV file into records. */
class Rows {
  /** Where the next row begins. Asking the parser for each row's line would double its time. */
  line = 1;
  private header: string[] = [];
  /** The field of each column; none for a column without a name. */
  private fields: (string | undefined)[] | undefined;
  private records = 0;

  constructor(
    private readonly columns: Columns,
    private readonly sink: RecordSink,
  ) {}

  add(row: string[]): void {
    const line = this.line++;
    for (const cell of row) if (cell.includes('\n')) this.line += cell.split('\n').length - 1;
    // The parser leaves the padding inside quotes.
    const cells = row.map((cell) => cell.trim());
    if (cells.every((cell) => cell === '')) return;
    if (!this.fields) {
      if (cells[0] !== DELIMITER_HINT) this.fields = this.readHeader(line, cells);
    } else if (!this.isDecoration(line, cells)) {
      this.records++;
      this.sink(line, this.readRecord(line, cells, this.fields));
    }
  }

  private readHeader(line: number, names: string[]): (string | undefined)[] {
    checkEncoding(line, names.join());
    const fields = names.map((name) => (name === '' ? undefined : this.columns.add(line, name)));
    const repeated = fields.find((field, index) => field && fields.indexOf(field) < index);
    if (repeated) throw new LineError(line, `There are two columns for ${repeated}.`);
    while (!fields.at(-1)) fields.pop();
    this.header = names;
    return fields;
  }

  /** Whether a row is psql's rule or footer, or the header again, as in files that were joined. */
  private isDecoration(line: number, cells: string[]): boolean {
    const footer = cells.length === 1 && FOOTER.exec(cells[0] as string);
    if (footer) {
      if (Number(footer[1]) !== this.records) {
        throw new LineError(line, `The footer says ${footer[0]}, but it follows ${counted(this.records, 'row')}.`);
      }
      this.records = 0;
      return true;
    }
    if (cells.length === 1 && RULE.test(cells[0] as string)) return true;
    return cells.every((cell, index) => cell === this.header[index]);
  }

  private readRecord(line: number, cells: string[], fields: (string | undefined)[]): Record<string, unknown> {
    if (cells.length < fields.length) {
      const counts = `${counted(cells.length, 'cell')}, but the header has ${fields.length}`;
      throw new LineError(line, `The row has ${counts}. The file may be cut off.`);
    }
    const data: Record<string, unknown> = {};
    for (const [index, cell] of cells.entries()) {
      const field = fields[index];
      if (field) data[field] = readCell(line, field, cell);
      else if (cell !== '') {
        const advice = 'Name the column, or put quotes around a cell that holds the delimiter.';
        throw new LineError(line, `Cell ${index + 1}, ${quoted(cell)}, is in a column without a name. ${advice}`);
      }
    }
    return data;
  }
}

function explain({ code }: CsvError): string {
  if (code === 'CSV_QUOTE_NOT_CLOSED') return 'A quote is never closed. The file may be cut off.';
  if (code === 'CSV_MAX_RECORD_SIZE') return 'The row is too long. A quote may never be closed.';
  return 'A quote is in the middle of a cell. Put quotes around the whole cell, and double those inside it.';
}

/** Reads CSV. Its delimiter is the first one in `start`, the beginning of the text: no column's name holds one. */
export async function readCsv(
  text: AsyncIterable<string>,
  start: string,
  columns: Columns,
  sink: RecordSink,
): Promise<void> {
  const delimiter = /[,;\t|]/.exec(start.trimStart().split(/[\r\n]/, 1)[0] as string)?.[0] ?? ',';
  const rows = new Rows(columns, sink);
  const parser = parse({
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    trim: true,
    relax_column_count: true,
    // mysql --batch and psql -A quote nothing, so a quote inside a cell is text.
    relax_quotes: delimiter === '\t' || delimiter === '|',
    max_record_size: LIMITS.eventBytes,
  });
  const output = new Writable({
    objectMode: true,
    write(row: string[], _encoding, done) {
      try {
        rows.add(row);
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
  try {
    await pipeline(text, parser, output);
  } catch (error) {
    throw error instanceof CsvError ? new LineError(rows.line, explain(error)) : error;
  }
}
