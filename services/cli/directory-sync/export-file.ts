import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import { DIRECTORY_TYPES, type DirectoryChange, PREFERENCES } from '../../../shared/catalog/directory.js';
import { InvalidEventError, UsageError } from '../../../shared/contract/errors.js';
import type { Progress } from '../progress.js';
import { Spool } from '../spool.js';
import { Columns, LineError, quoted } from './columns.js';
import { readCsv } from './csv.js';
import { readJsonLines } from './json-lines.js';
import { KeySet, MAX_KEYS } from './key-set.js';
import { type Key, type Table, UNUSABLE, type Value } from './tables.js';

/** How many records are compared, and published, at a time. */
export const BATCH_RECORDS = 1000;
/** Enough to hold a file's first line. */
const START_CHARACTERS = 1024;
const JSON_ARRAY = `This is a JSON array. Write one object on each line, as "jq -c '.[]'" does.`;

/** A record of a file, with its values in the order of the table's `valueFields`. */
export type FileRecord = [line: number, key: Key, values: Value[]];

async function* readText(path: string, stdin: Readable): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of path === '-' ? stdin : createReadStream(path)) {
      // UTF-8 has neither byte. They begin the mark that a spreadsheet or PowerShell puts before UTF-16.
      decoder ??= new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8');
      yield decoder.decode(bytes, { stream: true });
    }
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${(error as Error).message}.`);
  }
  if (decoder) yield decoder.decode();
}

/** Takes the beginning from a text's chunks. */
async function readStart(chunks: AsyncGenerator<string>): Promise<string> {
  let start = '';
  while (start.length < START_CHARACTERS) {
    const next = await chunks.next();
    if (next.done) break;
    start += next.value;
  }
  return start;
}

/** The reason for refusing an event, as one about a record. It may quote the value, since it goes into no log. */
function reword(reason: string, data: Record<string, unknown>): string {
  const value = data[/^data\.(\w+)/.exec(reason)?.[1] ?? ''];
  const sentence = reason.replace(/^data\./, '').replace(/^data /, 'A record ');
  return typeof value === 'string' ? `${sentence} It is ${quoted(value)}.` : sentence;
}

/** The records of one file, all checked. It keeps a copy of them, since a pipe cannot be read twice. */
export class ExportFile {
  records = 0;
  /** A file that is cut off seldom ends with one. Some spreadsheets leave it out too. */
  hasLastLineEnd = false;
  lastKey: Key | undefined;
  /** The locales and time zones that count as absent, as they do in an event. */
  readonly unusable: { count: number; first?: string } = { count: 0 };
  private readonly columns: Columns;
  private readonly keys = new KeySet();
  private groups: KeySet | undefined;
  private readonly spool = new Spool();
  private pending: string[] = [];
  /** The flag that every event of this type needs, and the first line that lacks it. */
  private readonly flag: { field?: string; missingAt?: number };

  private constructor(
    readonly table: Table,
    readonly path: string,
  ) {
    this.columns = new Columns(table);
    this.flag = { field: table.valueFields.find((field) => field === 'enabled' || field === 'member') };
  }

  /** Reads CSV or JSON lines, from standard input for "-". It throws at the first fault. */
  static async read(table: Table, path: string, stdin: Readable, progress: Progress): Promise<ExportFile> {
    const file = new ExportFile(table, path);
    const sink = (line: number, data: Record<string, unknown>): void => {
      file.add(line, data);
      if (file.pending.length < BATCH_RECORDS) return;
      file.endBatch();
      progress(`Reading ${table.name}`, file.records);
    };
    try {
      const chunks = readText(path, stdin);
      const start = await readStart(chunks);
      const text = file.watchLineEnds(start, chunks);
      if (/^\s*\[/.test(start)) throw new LineError(1, JSON_ARRAY);
      if (/^\s*\{/.test(start)) await readJsonLines(text, file.columns, sink);
      else await readCsv(text, start, file.columns, sink);
      const { field, missingAt } = file.flag;
      if (field && missingAt && file.has(field)) throw new LineError(missingAt, `${field} is missing.`);
      file.endBatch();
      return file;
    } catch (error) {
      file.close();
      throw error instanceof LineError ? file.refusal(error.line, error.message) : error;
    }
  }

  /** Whether the file has a column. JSON lines have each one that any line has. */
  has(field: string): boolean {
    return this.columns.found.has(field);
  }

  lists(key: Key): boolean {
    return this.keys.has(key.join('\n'));
  }

  /** Whether a file of members has a record for a group. */
  namesGroup(groupKey: string): boolean {
    if (!this.groups) {
      this.groups = new KeySet();
      for (const records of this.batches()) for (const [, [group]] of records) this.groups.add(group as string);
    }
    return this.groups.has(groupKey);
  }

  *batches(): Generator<FileRecord[]> {
    for (const batch of this.spool.texts()) yield JSON.parse(batch);
  }

  close(): void {
    this.spool.close();
  }

  /** The error for a fault at a line. */
  refusal(line: number, reason: string): UsageError {
    return new UsageError(`${this.path === '-' ? 'The input' : this.path}, line ${line}: ${reason}`);
  }

  /** Yields the whole text, and notes how it ends. */
  private async *watchLineEnds(start: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
    for (const chunks of [[start], rest]) {
      for await (const chunk of chunks) {
        if (chunk !== '') this.hasLastLineEnd = '\r\n'.includes(chunk.slice(-1));
        yield chunk;
      }
    }
  }

  private add(line: number, data: Record<string, unknown>): void {
    const [, key, values] = this.readRecord(line, data);
    this.lastKey = key;
    const content = JSON.stringify(values);
    const checksum = crc32(content);
    const earlier = this.keys.add(key.join('\n'), line, checksum);
    if (earlier?.checksum === checksum) return;
    if (earlier) {
      throw new LineError(line, `Line ${earlier.line} has ${this.table.describe(key)} too, with other values.`);
    }
    if (++this.records > MAX_KEYS) throw new LineError(line, `A file may have ${MAX_KEYS} records at most.`);
    this.pending.push(`[${line},${JSON.stringify(key)},${content}]`);
  }

  /** Reads a record as the writer reads an event. */
  private readRecord(line: number, data: Record<string, unknown>): FileRecord {
    const { table, flag } = this;
    data.version = 0;
    if (flag.field && !(flag.field in data)) {
      flag.missingAt ??= line;
      data[flag.field] = true;
    }
    let change: DirectoryChange;
    try {
      change = DIRECTORY_TYPES[table.type].read(data);
    } catch (error) {
      throw error instanceof InvalidEventError ? new LineError(line, reword(error.message, data)) : error;
    }
    for (const { field, reason } of change.unusable ?? []) {
      // An event that disables someone counts whatever else is wrong with it. A file can be corrected first.
      if (!PREFERENCES.includes(field)) throw new LineError(line, reword(reason, data));
      Reflect.set(change, field, UNUSABLE);
      this.unusable.count++;
      this.unusable.first ??= `line ${line}: ${reword(reason, data)}`;
    }
    if ('roles' in change) change.roles.sort();
    return [line, table.keyOf(change), table.valueFields.map((field) => Reflect.get(change, field))];
  }

  private endBatch(): void {
    if (this.pending.length === 0) return;
    this.spool.add(`[${this.pending}]`);
    this.pending = [];
  }
}
