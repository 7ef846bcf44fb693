import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { NotificationItem } from '../../contract/http.js';
import { type FeedState, type OpenOutcome, unreadIn } from '../store/types.js';
import { icon } from './icons.js';
import { InboxElement } from './inbox-element.js';
import { renderItem } from './item.js';

/** Fired as `belfry-open` once a click on a notification has run its course. */
export type OpenEvent = CustomEvent<{ item: NotificationItem; outcome: OpenOutcome }>;

/** The pieces that every list of notifications is made of. */
export abstract class FeedElement extends InboxElement {
  /** What a click on a notification does. */
  protected async openItem(item: NotificationItem): Promise<OpenOutcome> {
    const outcome = (await this.feed?.open(item)) ?? 'cancelled';
    const event: OpenEvent = new CustomEvent('belfry-open', {
      detail: { item, outcome },
      bubbles: true,
      composed: true,
    });
    if (outcome !== 'cancelled') this.dispatchEvent(event);
    return outcome;
  }

  /** Puts the focus on the list, ahead of a change that removes the button that has it. */
  protected focusFeed(): void {
    this.renderRoot.querySelector<HTMLElement>('#feed')?.focus({ preventScroll: true });
  }

  /** The read-all button. `aria-disabled` lets it keep the focus when nothing is left to mark. */
  protected renderReadAll(category?: string): TemplateResult {
    const state = this.feed?.getState();
    const unread = this.inbox && unreadIn(this.inbox.getState(), state?.query.category);
    const usable = state?.status === 'ready' && state.readAll !== 'pending' && unread !== 0;
    return html`<button part="read-all" class="link" aria-disabled=${!usable} @click=${() => usable && this.feed?.readAll()}>
      ${icon('readAll')}${category ? this.words.readAllIn(category) : this.words.readAll}
    </button>`;
  }

  /** The notifications, or what stands in for them. `empty` replaces the words for an inbox with nothing in it. */
  protected renderFeed(empty?: TemplateResult): TemplateResult {
    const { words } = this;
    const state = this.feed?.getState();
    const loading = !state || state.status === 'loading';
    const announcement = loading ? words.loading : state.readAll === 'done' ? words.readAllDone : '';
    return html`<p class="unseen" role="status">${announcement}</p>
      ${state?.readAll === 'failed' ? html`<p part="alert" role="alert">${words.readAllFailed}</p>` : nothing}
      <div id="feed" tabindex="-1" aria-busy=${loading}>${this.#renderContent(state, empty)}</div>`;
  }

  #renderContent(state: FeedState | undefined, empty?: TemplateResult): TemplateResult {
    const { words, language } = this;
    if (state?.items.length) {
      const row = (item: NotificationItem): TemplateResult =>
        renderItem(item, state.opened, language, () => void this.openItem(item));
      return html`<ul part="list" role="list" ?inert=${state.status === 'loading'}>
        ${repeat(state.items, (item) => item.id, row)}
      </ul>`;
    }
    if (state?.status === 'ready') {
      return html`<div part="empty" class="state" role="status">
        ${icon('bell')}${empty ?? html`<strong>${words.empty}</strong>${words.emptyHint}`}
      </div>`;
    }
    if (state?.status === 'error') {
      const retry = (): void => {
        this.focusFeed();
        void this.feed?.reload();
      };
      return html`<div part="load-error" class="state" role="alert">
        ${icon('sync')}<strong>${words.loadFailed}</strong>
        <button part="button" @click=${retry}>${words.retry}</button>
      </div>`;
    }
    return html`<div part="loading">${[1, 2, 3].map(() => html`<div class="ghost"><i></i><i></i><i></i></div>`)}</div>`;
  }
}
