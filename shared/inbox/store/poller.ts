const INTERVAL_MS = 30_000;
const FIRST_RETRY_MS = 5_000;

/** Decides when the next refresh is due. */
export interface Poller {
  /** A refresh has begun. The next one is due in 30 s, even if this one never ends. */
  began(): void;
  succeeded(): void;
  /** Tries again after 5, 10 and 20 s, and then at the usual pace. */
  failed(): void;
  /** Tells the site's other windows that something has changed, and whether that was the preferences. */
  announce(preferencesChanged: boolean): void;
  stop(): void;
}

/**
 * Starts polling. It also refreshes at once when the page is shown again, the network is back, or another window
 * announces a change on `channelName`, and never while the page is hidden. Outside a browser there is only the timer.
 */
export function startPoller(channelName: string, refresh: () => unknown, expirePreferences: () => void): Poller {
  const page = globalThis.document as Document | undefined;
  const otherWindows = page && new BroadcastChannel(channelName);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;

  function pollNow(): void {
    clearTimeout(timer);
    if (page?.visibilityState !== 'hidden') refresh();
  }

  function schedule(delay: number): void {
    clearTimeout(timer);
    timer = setTimeout(pollNow, delay);
  }

  page?.addEventListener('visibilitychange', pollNow);
  page?.defaultView?.addEventListener('online', pollNow);
  otherWindows?.addEventListener('message', ({ data: preferencesChanged }) => {
    if (preferencesChanged) expirePreferences();
    pollNow();
  });

  return {
    began: () => schedule(INTERVAL_MS),
    succeeded() {
      failures = 0;
    },
    failed: () => schedule(Math.min(FIRST_RETRY_MS * 2 ** failures++, INTERVAL_MS)),
    announce: (preferencesChanged) => otherWindows?.postMessage(preferencesChanged),
    stop() {
      clearTimeout(timer);
      page?.removeEventListener('visibilitychange', pollNow);
      page?.defaultView?.removeEventListener('online', pollNow);
      otherWindows?.close();
    },
  };
}
