// What a list has to tell. It is all worked out anew from the present state, so a notice ends when its cause does.
import { html, nothing, type TemplateResult } from 'lit';
import type { FeedController } from '../controllers/feed.js';
import type { Messages } from '../messages.js';
import type { Action, Feed } from '../store/feed-types.js';
import { includesId, rowsOf } from '../store/pages.js';
import { connectionWarning, isUnverified, linkButton, type View } from './common.js';

const RESULT_SHOWN_MS = 600_000;

function bar(part: string, text: string, button?: unknown): TemplateResult {
  return html`<p part=${part} class="bar" role=${part === 'alert' ? 'alert' : nothing}><span>${text}</span>${button}</p>`;
}

function describeDone({ kind, count }: Action, messages: Messages): string {
  if (kind === 'unarchive') return messages.unarchiveDone;
  if (count === undefined) return messages.done;
  return kind === 'read' ? messages.readAllDone(count) : messages.archiveDone(count);
}

/** How the last read-all or archiving stands, with the way to undo it. */
function renderResult({ messages, state }: View, feed: Feed): unknown {
  const { action, undo } = feed.getState();
  if (!action) return nothing;
  const { kind, status, count } = action;
  const isBeingChecked = status === 'unconfirmed' && state?.connection === 'ok';
  if (status === 'pending' || action.undo === 'pending' || isBeingChecked) return bar('result', messages.saving);
  if (status === 'unconfirmed') return bar('alert', messages.unconfirmed);
  if (status === 'failed') return bar('alert', kind === 'read' ? messages.readAllFailed : messages.saveFailed);
  if (count === 0 || Date.now() - action.time > RESULT_SHOWN_MS) return nothing;
  if (undo?.status === 'done') {
    // The eye sees the rows come back.
    return html`<p class="visually-hidden">${kind === 'read' ? messages.undone(undo.count) : messages.done}</p>`;
  }
  const undoButton = undo && linkButton('undo', messages.undo, () => feed.undo());
  return [
    bar('result', describeDone(action, messages), undoButton),
    undo?.status === 'failed' ? bar('alert', messages.saveFailed) : nothing,
  ];
}

/** A line, and the index of the item that it stands before. Without one it stands above the list. */
interface Notice {
  name: 'removed' | 'result';
  content: unknown;
  index?: number;
}

/** What is about one row is told where that row was, which may be far down the page. */
export function noticesOf(view: View, list: FeedController, feed: Feed): Notice[] {
  const { items, query, opened, removedId, action, status } = feed.getState();
  const indexOf = (spot?: FeedController['openedAt']): number | undefined =>
    spot?.query === query && items.length > 0 ? Math.min(spot.index, items.length) : undefined;
  const notices: Notice[] = [];
  if (removedId && removedId === opened?.id && !includesId(rowsOf(feed.getState()), removedId)) {
    notices.push({ name: 'removed', content: bar('removed', view.messages.removed), index: indexOf(list.openedAt) });
  }
  const isAboutOneRow = action?.kind !== 'read' && (action?.id || action?.filters.thread);
  const index = isAboutOneRow ? indexOf(list.archivedAt) : undefined;
  // Until the row has gone, it says by itself that it is being saved.
  const isRowBusy = index !== undefined && (action?.status === 'pending' || status === 'loading');
  if (action && !isRowBusy && !isUnverified(view, feed))
    notices.push({ name: 'result', content: renderResult(view, feed), index });
  return notices;
}

/** The lines above a list, and the button that leads to what has arrived. */
export function renderNotices(view: View, list: FeedController): TemplateResult | undefined {
  const { feed } = list;
  if (!feed) return undefined;
  const { messages } = view;
  const { status, arrived } = feed.getState();
  // A list that did not load says why in its own place.
  const warning = status !== 'error' && connectionWarning(view);
  const reconnect = linkButton('reconnect', messages.retry, () => view.inbox?.refresh());
  return html`<div role="status">
      ${status === 'loading' ? html`<p class="visually-hidden">${messages.loading}</p>` : nothing}
      ${warning ? bar('connection', warning, reconnect) : nothing}
      ${noticesOf(view, list, feed).map(({ content, index }) => (index === undefined ? content : nothing))}
    </div>
    <div class="new" role="status">
      ${arrived ? html`<button part="new" @click=${() => list.showPage(1)}>${messages.arrived(arrived)}</button>` : nothing}
    </div>`;
}
