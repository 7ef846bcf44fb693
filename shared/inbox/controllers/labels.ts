import { toLanguageTag } from '../../contract/language.js';
import type { InboxElement } from '../elements/element.js';
import { builtInMessages } from '../messages.js';
import type { View } from '../templates/common.js';
import { keepSubscribed } from './subscription.js';

/**
 * Follows an element's language, and has the names of categories and types loaded in it unless `isClosed`. While it
 * `showsPreferences`, those are polled. It returns the function that gives what the templates are drawn from.
 */
export function labelsController(
  host: InboxElement,
  showsPreferences: () => boolean | undefined,
  isClosed?: () => boolean,
): () => View {
  function getLocale(): string {
    const pageTag = host.closest('[lang]')?.getAttribute('lang') || document.documentElement.lang;
    return toLanguageTag(host.locale || pageTag || navigator.language) ?? 'en';
  }

  keepSubscribed(
    host,
    () => [host.inbox, isClosed?.(), getLocale(), showsPreferences()],
    () => {
      const unwatch = isClosed?.() ? undefined : host.inbox?.watchLabels(getLocale(), showsPreferences());
      const pageLanguage = new MutationObserver(() => host.requestUpdate());
      pageLanguage.observe(document.documentElement, { attributeFilter: ['lang'] });
      return () => {
        unwatch?.();
        pageLanguage.disconnect();
      };
    },
  );

  return () => {
    const { inbox, messages } = host;
    const locale = getLocale();
    const state = inbox?.getState();
    // Until the labels of a new language have come, the last ones stay.
    const labels = state && (state.labels[locale] ?? Object.values(state.labels).pop());
    return { inbox, state, locale, labels, messages: { ...builtInMessages(locale), ...messages } };
  };
}
