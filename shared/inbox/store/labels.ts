import type { Cell } from './cell.js';
import type { Source } from './source.js';
import type { InboxState } from './types.js';

/** Somebody who wants the labels in a language. */
export interface LabelWatcher {
  locale: string;
  /** Whether the muted types are on show. They are by default. */
  showsMutes?(): boolean;
}

/** The categories and types, which load once for each language, and the muted types. They are kept in `cell`. */
export function createLabels(cell: Cell<InboxState>, getWatchers: () => LabelWatcher[]): Source {
  /** Another device may change them, so they are polled while they are on show. */
  const needsMutes = (): boolean =>
    getWatchers().some(({ showsMutes }) => !cell.getState().mutedTypes || (showsMutes?.() ?? true));

  return {
    load(client, accept) {
      const locales = new Set(getWatchers().map(({ locale }) => locale));
      const missing = [...locales].filter((locale) => !cell.getState().labels[locale]);
      const requests = missing.map((locale) =>
        accept(Promise.all([client.categories(locale), client.types(locale)]), ([categories, types]) =>
          cell.set({ categories, types, labels: { ...cell.getState().labels, [locale]: { categories, types } } }),
        ),
      );
      if (needsMutes()) {
        requests.push(accept(client.preferences(), ({ muted_types }) => cell.set({ mutedTypes: muted_types })));
      }
      return Promise.all(requests);
    },
    snapshot: () => needsMutes() && cell.getState().mutedTypes,
  };
}
