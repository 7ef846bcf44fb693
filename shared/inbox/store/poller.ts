const INTERVAL_MS = 30_000;
const FIRST_RETRY_MS = 5_000;

/** Decides when the next refresh is due: in 30 s, sooner after a failure, and never while the page is hidden. */
export class Poller {
  #timer: ReturnType<typeof setTimeout> | undefined;
  running = false;
  #failures = 0;

  constructor(private readonly refresh: () => void) {}

  /** Starts or stops. Outside a browser there is no page, and so nothing to pause for. */
  run(running: boolean): void {
    this.running = running;
    clearTimeout(this.#timer);
    globalThis.document?.[running ? 'addEventListener' : 'removeEventListener']('visibilitychange', this.#onVisibility);
  }

  /** A refresh has begun. The next one is due even if this one never ends. */
  began(): void {
    this.#schedule(INTERVAL_MS);
  }

  succeeded(): void {
    this.#failures = 0;
  }

  /** Tries again after 5, 10 and 20 s, and then at the usual pace. */
  failed(): void {
    this.#schedule(Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, INTERVAL_MS));
  }

  #schedule(delay: number): void {
    clearTimeout(this.#timer);
    if (this.running && !hidden()) this.#timer = setTimeout(this.refresh, delay);
  }

  readonly #onVisibility = (): void => (hidden() ? clearTimeout(this.#timer) : this.refresh());
}

const hidden = (): boolean => globalThis.document?.visibilityState === 'hidden';
