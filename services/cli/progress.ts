import { clearLine, cursorTo } from 'node:readline';
import type { Writable } from 'node:stream';

const REDRAW_MS = 200;

/** Says how far a step has come. */
export type Progress = (step: string, done: number, total?: number) => void;

/** Runs the work with one line of progress if the output is a terminal. The line is gone afterwards. */
export async function withProgress<Result>(
  output: Writable & { isTTY?: boolean },
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  if (!output.isTTY) return work(() => undefined);
  function draw(text: string): void {
    cursorTo(output, 0);
    output.write(text);
    clearLine(output, 1);
  }
  let drawnAt = -Infinity;
  try {
    return await work((step, done, total) => {
      if (performance.now() - drawnAt < REDRAW_MS) return;
      drawnAt = performance.now();
      draw(`${step}: ${done.toLocaleString('en')}${total === undefined ? '' : ` of ${total.toLocaleString('en')}`}`);
    });
  } finally {
    draw('');
  }
}
