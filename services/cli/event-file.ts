import { isUtf8 } from 'node:buffer';
import { createReadStream, fstatSync, statSync } from 'node:fs';
import { UsageError } from '../../shared/contract/errors.js';
import { EventParser, type FileEvent } from './event-parser.js';
import type { Terminal } from './terminal.js';

const MAX_FILE_BYTES = 256 * 1024 * 1024;

function checkSize(bytes: number): void {
  if (bytes > MAX_FILE_BYTES) throw new Error('it is larger than 256 MiB; split it');
}

function sizeOf(file: string | number | undefined): number {
  if (file === undefined) return 0;
  return (typeof file === 'string' ? statSync(file) : fstatSync(file)).size;
}

async function* readChunks(path: string, { stdin }: Terminal): AsyncGenerator<Buffer> {
  const isStdin = path === '-';
  try {
    checkSize(sizeOf(isStdin ? stdin.fd : path));
    // A pipe has no size, so its bytes are counted as they arrive.
    let bytes = 0;
    for await (const chunk of isStdin ? stdin : createReadStream(path)) {
      bytes += chunk.length;
      checkSize(bytes);
      yield chunk;
    }
  } catch (error) {
    throw new UsageError(`${isStdin ? 'The input' : path} cannot be read: ${(error as Error).message}.`);
  }
}

/** The index of the first line that is not UTF-8. */
function findInvalidLine(bytes: Buffer): number {
  const lines = bytes.toString('latin1').split('\n');
  return lines.findIndex((line) => !isUtf8(Buffer.from(line, 'latin1')));
}

/**
 * Reads a file of events, or standard input for "-", without holding it in memory. Each batch has the events that end
 * in one chunk of the file, and must be iterated before the next one is asked for.
 */
export async function* readEventBatches(path: string, terminal: Terminal): AsyncGenerator<Iterable<FileEvent>> {
  const parser = new EventParser();
  const decoder = new TextDecoder('utf-8', { fatal: true });

  function decode(bytes: Buffer | undefined, faultyLine = (): number => parser.line): string {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw new UsageError(`Line ${faultyLine()}: this is not UTF-8 text; save the file as UTF-8.`);
    }
  }

  function* parse(chunk: Buffer): Generator<FileEvent> {
    // A chunk may start in the middle of a character, so only the lines after its first can be checked one by one.
    const secondLine = chunk.indexOf('\n') + 1 || chunk.length;
    const laterLines = chunk.subarray(secondLine);
    yield* parser.parse(decode(chunk.subarray(0, secondLine)));
    yield* parser.parse(decode(laterLines, () => parser.line + findInvalidLine(laterLines)));
  }

  for await (const chunk of readChunks(path, terminal)) yield parse(chunk);
  // The file may end in the middle of a character.
  decode(undefined);
  parser.end();
}
