import type { Cell } from './cell.js';
import { type Rows, type Source, settle } from './source.js';
import type { Inbox, InboxState } from './types.js';

const SERVER_LOCALE = '';

/** The categories and types, which load once for each language, and the muted types. */
export interface LabelSource extends Source {
  watch: Inbox['watchLabels'];
}

/** Keeps what it gets in `cell`. A feed for which no language was named gets the server's. */
export function createLabels(cell: Cell<InboxState>, getFeeds: () => Rows[]): LabelSource {
  const watchers = new Set<{ locale: string; showsMutes?: boolean }>();

  /** Another device may change them, so they are polled while a switch or a row that can be muted is on show. */
  function needsMutes(): unknown {
    const { types, mutes, mutedTypes } = cell.getState();
    const canMute = (row: { type: string }): unknown => types?.some((info) => info.type === row.type && info.can_mute);
    return (
      mutes.size ||
      [...watchers].some(({ showsMutes }) => showsMutes || !mutedTypes) ||
      getFeeds().some((feed) => feed.get()?.some(canMute) ?? true)
    );
  }

  return {
    watch(locale, showsMutes) {
      const watcher = { locale, showsMutes };
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
    load(client, accept) {
      const locales = new Set([...watchers].map(({ locale }) => locale));
      if (locales.size === 0 && getFeeds().length > 0) locales.add(SERVER_LOCALE);
      const missing = [...locales].filter((locale) => !cell.getState().labels[locale]);
      const requests = missing.map((locale) =>
        accept(Promise.all([client.categories(locale), client.types(locale)]), ([categories, types]) =>
          cell.set({ categories, types, labels: { ...cell.getState().labels, [locale]: { categories, types } } }),
        ),
      );
      if (needsMutes()) {
        const request = accept(client.preferences(), ({ muted_types }) => {
          const mutes = settle(cell.getState().mutes, (type) => muted_types.includes(type));
          cell.set({ mutedTypes: muted_types, mutes });
        });
        requests.push(request);
      }
      return Promise.all(requests);
    },
    snapshot: () => needsMutes() && cell.getState().mutedTypes,
  };
}
