import type { ReactiveElement } from 'lit';

/** Adds a controller that holds a subscription while `host` is in the page, and a new one whenever a key changes. */
export function keepSubscribed(
  host: ReactiveElement,
  getKeys: () => unknown[],
  subscribe: () => (() => void) | undefined,
): void {
  let keys: unknown[] = [];
  let unsubscribe: (() => void) | undefined;
  function end(): void {
    unsubscribe?.();
    unsubscribe = undefined;
    keys = [];
  }
  host.addController({
    hostConnected: () => host.requestUpdate(),
    hostUpdate() {
      if (!host.isConnected || getKeys().every((key, index) => key === keys[index])) return;
      end();
      keys = getKeys();
      unsubscribe = subscribe();
    },
    hostDisconnected: end,
  });
}
