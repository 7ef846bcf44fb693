import type { InboxClient } from '../client.js';
import type { Cell } from './cell.js';
import type { Accept } from './sync.js';
import type { InboxState } from './types.js';

const SERVER_LOCALE = '';

/** Loads what seldom changes, and so is left out of most refreshes: categories, types and the muted types. */
export class LabelLoader {
  readonly #cell: Cell<InboxState>;
  readonly #watchers = new Set<{ locale: string }>();
  #preferencesExpired = false;

  constructor(cell: Cell<InboxState>) {
    this.#cell = cell;
  }

  /** Wants the labels in a language, until the returned function is called. */
  watch(locale: string): () => void {
    const watcher = { locale };
    this.#watchers.add(watcher);
    // They may have been changed on another device.
    this.expirePreferences();
    return () => void this.#watchers.delete(watcher);
  }

  /** Has the next refresh load the muted types again. */
  expirePreferences(): void {
    this.#preferencesExpired = true;
  }

  /** Requests whatever is wanted and missing. A feed for which no language was named gets the server's. */
  load(client: InboxClient, accept: Accept, hasFeeds: boolean): Promise<void>[] {
    const cell = this.#cell;
    const locales = new Set([...this.#watchers].map(({ locale }) => locale));
    if (locales.size === 0 && hasFeeds) locales.add(SERVER_LOCALE);
    const missing = [...locales].filter((locale) => !cell.getState().labels[locale]);
    const requests = missing.map((locale) =>
      accept(Promise.all([client.categories(locale), client.types(locale)]), ([categories, types]) =>
        cell.set({ categories, types, labels: { ...cell.getState().labels, [locale]: { categories, types } } }),
      ),
    );
    if (locales.size > 0 && (this.#preferencesExpired || !cell.getState().mutedTypes)) {
      const request = accept(client.preferences(), ({ muted_types }) => {
        this.#preferencesExpired = false;
        cell.set({ mutedTypes: muted_types });
      });
      requests.push(request);
    }
    return requests;
  }
}
