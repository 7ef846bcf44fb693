// Controls, which can start an escape sequence or a new line, and the marks that reorder text.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;

/** The text on one line, with anything that a terminal would obey written as a `\uXXXX` escape. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Prints lines that may hold users' text. */
export function printLines(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

/** Prints a report: as JSON under `--json`, and otherwise as the lines that `describe` makes of it. */
export function printReport<Report>(
  report: Report,
  options: { json?: boolean },
  describe: (report: Report) => string[],
): void {
  printLines(options.json ? JSON.stringify(report, null, 2).split('\n') : describe(report));
}

/** Says on standard error that a list was cut short, so that JSON on standard output stays whole. */
export function warnOfLimit(message: string): void {
  process.stderr.write(`belfry: ${printable(message)}\n`);
}

/** Such as "1 event" or "3 events". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Such as "a, b and 3 more", for the first names of `total`; "none" for none. */
export function someOf(names: readonly string[], total = names.length): string {
  if (total === 0) return 'none';
  return names.join(', ') + (total > names.length ? ` and ${total - names.length} more` : '');
}
