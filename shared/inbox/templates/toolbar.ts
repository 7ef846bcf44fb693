import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import type { FeedController } from '../controllers/feed.js';
import type { FeedQuery } from '../query.js';
import { linkButton, type View } from './common.js';
import { icon } from './icons.js';

/** The longest search that the server takes. */
const SEARCH_LENGTH = 100;
const TYPING_PAUSE_MS = 300;

const searchTimers = new WeakMap<HTMLInputElement, ReturnType<typeof setTimeout>>();

function renderSearch({ messages }: View, { feed }: FeedController, q = ''): TemplateResult {
  function onTyping(event: Event): void {
    const input = event.target as HTMLInputElement;
    const search = (): unknown =>
      input.isConnected && input.value !== (feed?.getState().query.q ?? '') && feed?.setQuery({ q: input.value });
    const { isComposing, key } = event as KeyboardEvent;
    if (key && key !== 'Enter') return;
    clearTimeout(searchTimers.get(input));
    // What an input method shows before a word is chosen, such as pinyin, is not what is meant.
    if (isComposing) return;
    if (key) search();
    else searchTimers.set(input, setTimeout(search, TYPING_PAUSE_MS));
  }

  return html`<div class="search">
    <input part="search" type="search" maxlength=${SEARCH_LENGTH} placeholder=${messages.search} aria-label=${messages.search}
      .value=${q} @input=${onTyping} @compositionend=${onTyping} @keydown=${onTyping}>
    ${icon('search')}
  </div>`;
}

/** The switch between the inbox and the archive, the search box, and archive-all. */
export function renderToolbar(view: View, list: FeedController, query: FeedQuery, isFiltered: boolean): TemplateResult {
  const { messages } = view;
  const { feed } = list;
  const folder = (label: string, archived?: true): TemplateResult =>
    html`<button part="folder" aria-pressed=${archived === query.archived}
      @click=${() => feed?.setQuery({ archived, is_read: undefined })}>${label}</button>`;
  const canArchive = list.canAct() && Boolean(feed?.getState().total);
  const archiveAll = linkButton(
    'archive-all',
    isFiltered ? messages.archiveThese : messages.archiveAll,
    () => feed?.archiveAll(),
    canArchive,
  );
  // Each user gets a new box, which ends the last one's typing.
  const search = keyed(view.state?.userKey, renderSearch(view, list, query.q));
  return html`<div part="toolbar">
    <div class="folders">${folder(messages.inbox)}${folder(messages.archived, true)}</div>
    ${search}
    ${query.archived ? nothing : archiveAll}
  </div>`;
}
