import type { Readable, Writable } from 'node:stream';

/** A command's environment and standard streams: `process`, or what a test puts in its place. */
export interface Terminal {
  env: NodeJS.ProcessEnv;
  stdin: Readable & { fd?: number };
  stdout: Writable;
  stderr: Writable;
}

// Controls, which can start an escape sequence or a new line, and the marks that reorder text.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;

/** The text on one line, with anything that a terminal would obey written as a `\uXXXX` escape. */
function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Prints lines that may hold users' text. */
export function printLines(lines: readonly string[], { stdout }: Terminal = process): void {
  stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

/** Prints one line on standard error. */
export function warn(message: string, { stderr }: Terminal): void {
  stderr.write(`belfry: ${printable(message)}\n`);
}

/** Such as "1 event" or "3 events". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A count that may have stopped at a limit. */
export function orMore(count: number, limit: number): string {
  return count < limit ? String(count) : `${count} or more`;
}

/** Such as "a, b and 3 more", for the first names of `total`; "none" for none. */
export function someOf(names: readonly string[], total = names.length): string {
  if (total === 0) return 'none';
  return names.join(', ') + (total > names.length ? ` and ${total - names.length} more` : '');
}
