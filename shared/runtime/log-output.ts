import { writeSync } from 'node:fs';

/** How much may wait for a slow reader. */
const MAX_WAITING_BYTES = 1024 * 1024;
const RETRY_MS = 20;
/** A busy service writes this often. In that time, query-api logs no more than a pipe holds. */
const BATCH_MS = 10;
const NEWLINE = 0x0a;

function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}

/**
 * A destination for pino that never stops the service: what it cannot write, it drops and counts. The lines of one
 * turn of the event loop, or of 10 ms when it is busy, go out in one write. Pino's own destination waits for a stalled
 * pipe, and when the process exits it tries a full disk for ever.
 */
export class LogOutput {
  /** How many lines were lost so far. */
  dropped = 0;
  private lines: string[] = [];
  /** What a slow reader has not taken yet. */
  private waiting = Buffer.alloc(0);
  private endsMidLine = false;
  private flushIsDue = false;
  private flushedAt = -Infinity;

  /** A pipe's descriptor must be non-blocking, as Node makes that of `process.stdout`. */
  constructor(private readonly descriptor: number) {}

  /** Takes one line, with its newline. */
  write(line: string): void {
    if (this.waiting.length > MAX_WAITING_BYTES) {
      this.dropped++;
      return;
    }
    this.lines.push(line);
    if (this.flushIsDue) return;
    this.flushIsDue = true;
    const isBusy = performance.now() - this.flushedAt < BATCH_MS;
    if (isBusy) setTimeout(() => this.flush(), BATCH_MS);
    else setImmediate(() => this.flush());
  }

  /** Writes as much as can be written without waiting. */
  flush(): void {
    this.flushIsDue = false;
    this.flushedAt = performance.now();
    this.waiting = Buffer.concat([this.waiting, Buffer.from(this.lines.splice(0).join(''))]);
    try {
      this.writeWaiting();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') this.retryLater();
      else this.dropWaiting();
    }
  }

  private writeWaiting(): void {
    while (this.waiting.length > 0) {
      const written = writeSync(this.descriptor, this.waiting);
      this.endsMidLine = this.waiting[written - 1] !== NEWLINE;
      this.waiting = this.waiting.subarray(written);
    }
  }

  private retryLater(): void {
    this.flushIsDue = true;
    setTimeout(() => this.flush(), RETRY_MS).unref();
  }

  /** If a disk filled up within a line, that line's newline stays, so that the next line can be parsed. */
  private dropWaiting(): void {
    const isOwedNewline = this.endsMidLine && this.waiting[0] === NEWLINE;
    this.dropped += countLines(this.waiting) - Number(isOwedNewline);
    this.waiting = Buffer.from(this.endsMidLine ? '\n' : '');
  }
}

let standardOutput: LogOutput | undefined;

/** The one output of this process, which is flushed when it exits. The first call chooses its descriptor. */
export function standardLogOutput(descriptor: number = process.stdout.fd): LogOutput {
  if (!standardOutput) {
    const output = new LogOutput(descriptor);
    process.on('exit', () => output.flush());
    standardOutput = output;
  }
  return standardOutput;
}
