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
