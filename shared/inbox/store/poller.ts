import type { Source } from './source.js';

const FIRST_RETRY_MS = 5_000;
const WHILE_BUSY_MS = 1_000;
/** A longer delay overflows, and `setTimeout` then fires at once. */
const LONGEST_DELAY_MS = 2e9;

/** How often the store asks the server. */
export interface PollOptions {
  /** The seconds between two polls: 30 by default, and at least 2. */
  pollSeconds?: number;
  /** Whether to go on polling while the page is hidden. */
  pollWhenHidden?: boolean;
}

type Timer = ReturnType<typeof setTimeout>;

/** Decides when each source is due. */
export interface Poller {
  began(loading: Source[]): void;
  isRefreshing(): boolean;
  succeeded(loaded: Source[]): void;
  /** Tries again after 5, 10 and 20 s, or at the usual pace if that is sooner. */
  failed(): void;
  /** Tells the site's other windows that something has changed. */
  announce(): void;
  stop(): void;
}

/**
 * Polls the sources that are due. It polls all at once when the page is shown again, the network is back, or another
 * window announces a change on `channelName`. Outside a browser there are only the timers.
 *
 * Windows share a poll with no leader, and pass each other no text. One that has loaded some sources sends their
 * fingerprints. The others put off each source that is the same until just after the sender's next poll.
 */
export function startPoller(
  channelName: string,
  sources: ReadonlySet<Source>,
  poll: (due?: Source[]) => unknown,
  fingerprint: (source: Source) => number,
  options: PollOptions,
): Poller {
  const interval = Math.min((options.pollSeconds ?? 30) * 1000, LONGEST_DELAY_MS);
  const page = globalThis.document as Document | undefined;
  const otherWindows = page && globalThis.BroadcastChannel && new BroadcastChannel(channelName);
  const isHidden = (): boolean => page?.visibilityState === 'hidden';
  const running = new Set<Timer>();
  /** The timer that each source waits for. */
  const timers = new WeakMap<Source, Timer>();
  /** It polls even if no source is left for it: that notices another user, and moves "2 minutes ago" on. */
  let ownTimer: Timer;
  let failures = 0;
  let isRefreshing = false;

  function pollIfWanted(due?: Source[]): void {
    if (options.pollWhenHidden || !isHidden()) poll(due);
  }

  function schedule(waiting: Iterable<Source>, delay: number): Timer {
    const timer: Timer = setTimeout(() => {
      const due = [...sources].filter((source) => timers.get(source) === timer);
      running.delete(timer);
      if (due.length === 0 && timer !== ownTimer) return;
      // A poll drops the refresh before it, so on a slow network no answer would ever be shown.
      if (isRefreshing) ownTimer = schedule(due, WHILE_BUSY_MS);
      else pollIfWanted(due);
    }, delay);
    running.add(timer);
    for (const source of waiting) timers.set(source, timer);
    return timer;
  }

  const pollNow = (): void => pollIfWanted();
  page?.addEventListener('visibilitychange', pollNow);
  page?.defaultView?.addEventListener('online', pollNow);
  otherWindows?.addEventListener('message', ({ data }) => {
    if (!Array.isArray(data)) return pollNow();
    const isConfirmed = (source: Source): boolean => data.includes(fingerprint(source));
    if (failures || ![...sources].some(isConfirmed)) return;
    const canWait = [...sources].filter((source) => isConfirmed(source) || (isHidden() && !source.inBackground));
    // The random part lets one window go first when the sender has gone.
    schedule(canWait, interval + 300 + Math.random() * 700);
  });

  return {
    began(loading) {
      isRefreshing = true;
      ownTimer = schedule(loading, interval);
    },
    isRefreshing: () => isRefreshing,
    succeeded(loaded) {
      isRefreshing = false;
      failures = 0;
      otherWindows?.postMessage(loaded.map(fingerprint));
    },
    failed() {
      isRefreshing = false;
      ownTimer = schedule(sources, Math.min(FIRST_RETRY_MS * 2 ** failures++, interval));
    },
    announce: () => otherWindows?.postMessage(null),
    stop() {
      for (const timer of running) clearTimeout(timer);
      page?.removeEventListener('visibilitychange', pollNow);
      page?.defaultView?.removeEventListener('online', pollNow);
      otherWindows?.close();
    },
  };
}
