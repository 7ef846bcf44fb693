import { isMisspelling } from '../../../shared/catalog/misspelling.js';
import { UsageError } from '../../../shared/contract/errors.js';
import type { Table } from './tables.js';

/** A fault at one line of a file. */
export class LineError extends UsageError {
  constructor(
    readonly line: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** Takes one record of a file, by the names of its fields. */
export type RecordSink = (line: number, data: Record<string, unknown>) => void;

const MAX_QUOTED = 60;

/** A part of a file, for a message. */
export function quoted(text: string): string {
  return `"${text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}...` : text}"`;
}

/** Refuses text in which the decoder found bytes that are no characters. */
export function checkEncoding(line: number, text: string): void {
  if (text.includes('\ufffd') || text.includes('\0')) {
    throw new LineError(line, 'This is not UTF-8 text. Save the file as CSV in UTF-8.');
  }
}

const withoutStyle = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** The fields that a file has. An unknown column is refused: ignoring `active` would leave a person enabled. */
export class Columns {
  readonly found = new Set<string>();
  private readonly fields: string[];
  private readonly byName = new Map<string, string>();

  constructor(private readonly table: Table) {
    this.fields = [...table.keyFields, ...table.valueFields];
  }

  /** The field that a CSV header or a JSON key names, in any letter case and with any separators. */
  add(line: number, name: string): string {
    const field = this.byName.get(name) ?? this.fields.find((each) => withoutStyle(each) === withoutStyle(name));
    if (!field) throw new LineError(line, this.explainUnknown(name));
    this.byName.set(name, field);
    this.found.add(field);
    return field;
  }

  private explainUnknown(name: string): string {
    if (withoutStyle(name) === 'version') return 'Leave the column "version" out: the stored versions stay.';
    const meant = this.fields.find((field) => isMisspelling(name, field));
    const advice = meant
      ? `Spell it ${meant}.`
      : `Rename it or leave it out. The file must begin with the names of its columns, from: ${this.fields.join(', ')}.`;
    return `${quoted(name)} is not a column of ${this.table.name}. ${advice}`;
  }
}
