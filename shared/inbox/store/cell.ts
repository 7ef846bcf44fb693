/** State that can be watched. It fits React's `useSyncExternalStore` as it is. */
export interface Watchable<State> {
  /** The present state. A change gives a new object. */
  getState(): State;
  /** Calls `listener` after each change, until the returned function is called. */
  subscribe(listener: (state: State) => void): () => void;
}

/** A `Watchable` as its owner holds it. */
export interface Cell<State> extends Watchable<State> {
  set(change: Partial<State>): void;
}

/** `start` is called when the first listener comes, and what it returns when the last one goes. */
export function createCell<State>(initial: State, start: () => () => void): Cell<State> {
  const listeners = new Set<() => void>();
  let state = initial;
  let stop: () => void;
  return {
    getState: () => state,
    set(change) {
      state = { ...state, ...change };
      for (const notify of [...listeners]) {
        try {
          notify();
        } catch (error) {
          // The host's bug is reported, and leaves neither the store nor the other listeners half updated.
          console.error(error);
        }
      }
    },
    subscribe(listener) {
      const notify = (): void => listener(state);
      if (listeners.add(notify).size === 1) stop = start();
      return () => {
        if (listeners.delete(notify) && listeners.size === 0) stop();
      };
    },
  };
}
