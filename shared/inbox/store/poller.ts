const FIRST_RETRY_MS = 5_000;
/** A longer delay overflows, and `setTimeout` then fires at once. */
const LONGEST_DELAY_MS = 2e9;

/** How often the store asks the server. */
export interface PollOptions {
  /** The seconds between two polls: 30 by default, and at least 2. */
  pollSeconds?: number;
  /** Whether to go on polling while the page is hidden. */
  pollWhenHidden?: boolean;
}

/** Whether a window with these fingerprints has loaded all that this one needs, and found it the same. */
export type IsConfirmedBy = (fingerprints: number[], isHidden: boolean) => Promise<boolean>;

/** Decides when the next refresh is due. */
export interface Poller {
  began(): void;
  isRefreshing(): boolean;
  /** Takes a hash of each thing that is on show. */
  succeeded(fingerprints: number[]): void;
  /** Tries again after 5, 10 and 20 s, or at the usual pace if that is sooner. */
  failed(): void;
  /** Tells the site's other windows that something has changed. */
  announce(): void;
  stop(): void;
}

/**
 * Starts polling. It also refreshes at once when the page is shown again, the network is back, or another window
 * announces a change on `channelName`. Outside a browser there is only the timer.
 *
 * Windows share a poll with no leader, and pass each other no text. One that has refreshed sends its fingerprints, and
 * those that show the same put off their own poll until just after the sender's next one.
 */
export function startPoller(
  channelName: string,
  refresh: () => unknown,
  isConfirmedBy: IsConfirmedBy,
  options: PollOptions,
): Poller {
  const interval = Math.min((options.pollSeconds ?? 30) * 1000, LONGEST_DELAY_MS);
  const page = globalThis.document as Document | undefined;
  const otherWindows = page && globalThis.BroadcastChannel && new BroadcastChannel(channelName);
  const isHidden = (): boolean => page?.visibilityState === 'hidden';
  let timer: ReturnType<typeof setTimeout> | undefined;
  let failures = 0;
  let isRefreshing = false;

  function pollNow(): void {
    if (options.pollWhenHidden || !isHidden()) refresh();
  }

  function schedule(delay: number): void {
    clearTimeout(timer);
    // A poll drops the refresh before it, so on a slow network no answer would ever be shown.
    timer = setTimeout(() => (isRefreshing ? schedule(interval) : pollNow()), delay);
  }

  page?.addEventListener('visibilitychange', pollNow);
  page?.defaultView?.addEventListener('online', pollNow);
  otherWindows?.addEventListener('message', async ({ data }) => {
    if (!Array.isArray(data)) return pollNow();
    // The random part lets one window go first when the sender has gone.
    if (!failures && (await isConfirmedBy(data, isHidden()))) schedule(interval + 300 + Math.random() * 700);
  });

  return {
    began() {
      isRefreshing = true;
      schedule(interval);
    },
    isRefreshing: () => isRefreshing,
    succeeded(fingerprints) {
      isRefreshing = false;
      failures = 0;
      otherWindows?.postMessage(fingerprints);
    },
    failed() {
      isRefreshing = false;
      schedule(Math.min(FIRST_RETRY_MS * 2 ** failures++, interval));
    },
    announce: () => otherWindows?.postMessage(null),
    stop() {
      clearTimeout(timer);
      page?.removeEventListener('visibilitychange', pollNow);
      page?.defaultView?.removeEventListener('online', pollNow);
      otherWindows?.close();
    },
  };
}
