const INTERVAL_MS = 30_000;
const FIRST_RETRY_MS = 5_000;

const isHidden = (): boolean => globalThis.document?.visibilityState === 'hidden';

/**
 * Decides when the next refresh is due: in 30 s, sooner after a failure, and at once when the page is shown again or
 * the network is back. None is due while the page is hidden.
 */
export class Poller {
  running = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;
  readonly #refresh: () => void;

  constructor(refresh: () => void) {
    this.#refresh = refresh;
  }

  /** Starts or stops. Outside a browser there is no page, and so nothing to listen to. */
  run(running: boolean): void {
    this.running = running;
    clearTimeout(this.#timer);
    const method = running ? 'addEventListener' : 'removeEventListener';
    globalThis.document?.[method]('visibilitychange', this.pollNow);
    globalThis.window?.[method]('online', this.pollNow);
  }

  /** Refreshes now, unless nothing is watching or the page is hidden. */
  readonly pollNow = (): void => {
    clearTimeout(this.#timer);
    if (this.running && !isHidden()) this.#refresh();
  };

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
    if (this.running) this.#timer = setTimeout(this.pollNow, delay);
  }
}
