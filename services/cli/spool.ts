import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, openSync, readSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../../shared/contract/errors.js';

/** Enough for a small directory, so that it needs no folder to write to, which a container may lack. */
const MEMORY_BYTES = 2 * 1024 * 1024;

/** The file loses its name at once, so that nothing is left of it however the process ends. */
function openTemporaryFile(): number {
  const path = join(tmpdir(), `belfry-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return file;
}

/** Texts that can be read again and again. The first are kept in memory, and the others in a temporary file. */
export class Spool {
  private readonly inMemory: Buffer[] = [];
  private readonly lengthsInFile: number[] = [];
  private bytes = 0;
  private file: number | undefined;

  add(text: string): void {
    const length = Buffer.byteLength(text);
    this.bytes += length;
    if (this.bytes <= MEMORY_BYTES) {
      this.inMemory.push(Buffer.from(text));
      return;
    }
    try {
      this.file ??= openTemporaryFile();
      appendFileSync(this.file, text);
    } catch (error) {
      throw new UsageError(`A temporary file cannot be written: ${(error as Error).message}. Set TMPDIR to a folder.`);
    }
    this.lengthsInFile.push(length);
  }

  *texts(): Generator<string> {
    for (const bytes of this.inMemory) yield bytes.toString();
    const bytes = Buffer.alloc(this.lengthsInFile.reduce((most, length) => Math.max(most, length), 0));
    let position = 0;
    for (const length of this.lengthsInFile) {
      position += readSync(this.file as number, bytes, 0, length, position);
      yield bytes.toString('utf8', 0, length);
    }
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
  }
}
