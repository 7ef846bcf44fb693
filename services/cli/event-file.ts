import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { UsageError } from '../../shared/contract/errors.js';

const MOST_BYTES = 256 * 1024 * 1024;

/** The text of a file of events, or of standard input for "-", without a byte order mark. */
export async function readEventFile(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error('it is larger than 256 MiB; split it');
      chunks.push(chunk);
    }
  } catch (error) {
    throw new UsageError(`${path === '-' ? 'The input' : path} cannot be read: ${(error as Error).message}.`);
  }
  const bytes = Buffer.concat(chunks);
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  const lines = bytes.toString('latin1').split('\n');
  const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1'))) + 1;
  throw new UsageError(`Line ${line}: this is not UTF-8 text; save the file as UTF-8.`);
}
