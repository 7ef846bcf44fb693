/** How long a request, or the host's `getToken`, may take. */
export const TIMEOUT_MS = 10_000;

/** Rejects, and aborts `work`, after a time. `AbortSignal.timeout` is missing before Safari 16 and Chromium 103. */
export function withTimeout<Result>(work: (signal: AbortSignal) => Promise<Result>, ms = TIMEOUT_MS): Promise<Result> {
  return new Promise((resolve, reject) => {
    const controller = new AbortController();
    const timer = setTimeout(() => {
      reject(new DOMException(`No answer in ${ms} ms.`, 'TimeoutError'));
      controller.abort();
    }, ms);
    work(controller.signal)
      .then(resolve, reject)
      .then(() => clearTimeout(timer));
  });
}
