import type { InboxClient } from '../client.js';
import type { Cell } from './cell.js';
import { type Accept, settle } from './refresh.js';
import type { InboxState } from './types.js';

const SERVER_LOCALE = '';

/** Loads what seldom changes, and so is left out of most refreshes: categories, types and the muted types. */
export interface LabelLoader {
  /** Wants the labels in a language, until the returned function is called. */
  watch(locale: string): () => void;
  /** Has the next refresh load the muted types again. */
  expirePreferences(): void;
  /** Requests whatever is wanted and missing. A feed for which no language was named gets the server's. */
  load(client: InboxClient, accept: Accept, hasFeeds: boolean): Promise<void>[];
}

/** A loader that keeps what it gets in `cell`. */
export function createLabelLoader(cell: Cell<InboxState>): LabelLoader {
  const watchers = new Set<{ locale: string }>();
  let preferencesExpired = false;

  function expirePreferences(): void {
    preferencesExpired = true;
  }

  function watch(locale: string): () => void {
    const watcher = { locale };
    watchers.add(watcher);
    // They may have been changed on another device.
    expirePreferences();
    return () => void watchers.delete(watcher);
  }

  function load(client: InboxClient, accept: Accept, hasFeeds: boolean): Promise<void>[] {
    const locales = new Set([...watchers].map(({ locale }) => locale));
    if (locales.size === 0 && hasFeeds) locales.add(SERVER_LOCALE);
    const missing = [...locales].filter((locale) => !cell.getState().labels[locale]);
    const requests = missing.map((locale) =>
      accept(Promise.all([client.categories(locale), client.types(locale)]), ([categories, types]) =>
        cell.set({ categories, types, labels: { ...cell.getState().labels, [locale]: { categories, types } } }),
      ),
    );
    if (locales.size > 0 && (preferencesExpired || !cell.getState().mutedTypes)) {
      const request = accept(client.preferences(), ({ muted_types }) => {
        preferencesExpired = false;
        const mutes = settle(cell.getState().mutes, (type) => muted_types.includes(type));
        cell.set({ mutedTypes: muted_types, mutes });
      });
      requests.push(request);
    }
    return requests;
  }

  return { watch, expirePreferences, load };
}
