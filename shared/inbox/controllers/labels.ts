import { toLanguageTag } from '../../contract/language.js';
import type { InboxElement } from '../elements/element.js';
import { builtInMessages } from '../messages.js';
import { rowsOf } from '../store/pages.js';
import { canMute, type View } from '../templates/common.js';
import type { FeedController } from './feed.js';
import { mutingController } from './muting.js';
import { keepSubscribed } from './subscription.js';

/**
 * Follows an element's language, and has the names of categories and types loaded in it unless `isClosed`. It returns
 * the function that gives what the templates are drawn from.
 */
export function labelsController(
  host: InboxElement,
  list: Pick<FeedController, 'feed' | 'showsPreferences'>,
  isClosed?: () => boolean,
): () => View {
  const muting = mutingController(host);

  function getLocale(): string {
    const pageTag = host.closest('[lang]')?.getAttribute('lang') || document.documentElement.lang;
    return toLanguageTag(host.locale || pageTag || navigator.language) ?? 'en';
  }

  function getView(): View {
    const { inbox, messages } = host;
    const locale = getLocale();
    const state = inbox?.getState();
    // Until the labels of a new language have come, the last ones stay.
    const labels = state && (state.labels[locale] ?? Object.values(state.labels).pop());
    return { inbox, state, locale, labels, muting, messages: { ...builtInMessages(locale), ...messages } };
  }

  /** Whether a switch, or a row that can be muted, is on show or may be about to be. */
  function showsMutes(): boolean {
    const feedState = list.feed?.getState();
    if (list.showsPreferences || feedState?.status !== 'ready') return true;
    const view = getView();
    return rowsOf(feedState).some(({ type }) => canMute(view, type));
  }

  keepSubscribed(
    host,
    () => [host.inbox, isClosed?.(), getLocale(), list.showsPreferences],
    () => {
      const unwatch = isClosed?.() ? undefined : host.inbox?.watchLabels(getLocale(), showsMutes);
      const pageLanguage = new MutationObserver(() => host.requestUpdate());
      pageLanguage.observe(document.documentElement, { attributeFilter: ['lang'] });
      return () => {
        unwatch?.();
        pageLanguage.disconnect();
      };
    },
  );

  return getView;
}
