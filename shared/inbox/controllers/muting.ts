import type { InboxElement } from '../elements/element.js';
import type { Change } from '../store/types.js';

/** An element's way to mute a type, and to tell what came of it. */
export interface Muting {
  setMuted(type: string, muted: boolean): Promise<void>;
  /** Whether the last change of this type is on its way or was not saved. Nothing, if it is over. */
  statusOf(type: string): Change['status'] | undefined;
}

/** Keeps each mute that the element has asked for, until the type is as wanted or the user has changed. */
export function mutingController(host: InboxElement): Muting {
  const changes = new Map<string, Change & { userKey?: symbol }>();

  host.addController({
    hostUpdate() {
      const { userKey, mutedTypes } = host.inbox?.getState() ?? {};
      for (const [type, change] of changes) {
        const isMadeGood = change.status === 'failed' && mutedTypes?.includes(type) === change.value;
        if (change.userKey !== userKey || isMadeGood) changes.delete(type);
      }
    },
  });

  return {
    async setMuted(type, value) {
      const { inbox } = host;
      const pending = { userKey: inbox?.getState().userKey, value, status: 'pending' } as const;
      changes.set(type, pending);
      const isSaved = await inbox?.setMuted(type, value);
      if (changes.get(type) !== pending) return;
      if (isSaved) changes.delete(type);
      else changes.set(type, { ...pending, status: 'failed' });
      host.requestUpdate();
    },
    statusOf: (type) => changes.get(type)?.status,
  };
}
