import type { Cell } from './cell.js';
import { isFeed, type Source } from './source.js';
import type { Inbox, InboxState } from './types.js';

/** Somebody who wants the labels in a language. */
interface LabelWatcher {
  locale: string;
  /** Whether the muted types are on show. They are by default. */
  showsMutes?(): boolean;
}

/** The categories and types, which load once for each language, and the muted types. They are kept in `cell`. */
export function createLabels(
  cell: Cell<InboxState>,
  sources: ReadonlySet<Source>,
  refresh: () => unknown,
): Pick<Inbox, 'watchLabels'> & { source: Source } {
  const watchers = new Set<LabelWatcher>();
  // A feed for which no language was named gets the server's.
  const getWatchers = (): LabelWatcher[] =>
    watchers.size === 0 && [...sources].some(isFeed) ? [{ locale: '' }] : [...watchers];
  /** Another device may change them, so they are polled while they are on show. */
  const needsMutes = (): boolean =>
    getWatchers().some(({ showsMutes }) => !cell.getState().mutedTypes || (showsMutes?.() ?? true));

  function watchLabels(locale: string, showsMutes?: () => boolean): () => void {
    const watcher = { locale, showsMutes };
    watchers.add(watcher);
    refresh();
    return () => void watchers.delete(watcher);
  }

  const source: Source = {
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
  return { source, watchLabels };
}
