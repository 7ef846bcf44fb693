import { html, nothing, type TemplateResult } from 'lit';
import type { Feed } from '../store/types.js';
import { connectionWarning, linkButton, type View } from './view.js';

/** The lines above a list: that it is out of date, what read-all did, and the way to undo it. */
export function renderBars(view: View, feed: Feed, refresh: () => unknown): TemplateResult {
  const { words } = view;
  const { status, readAll, undo } = feed.getState();
  const bar = (part: string, text: string, action?: unknown): TemplateResult =>
    html`<p part=${part} class="bar" role=${part === 'alert' ? 'alert' : nothing}><span>${text}</span>${action}</p>`;

  function renderResult(): unknown {
    if (readAll === 'pending' || undo?.status === 'pending') return bar('result', words.saving);
    if (!undo) return nothing;
    // The eye sees the rows turn unread.
    if (undo.status === 'done') return html`<p class="visually-hidden">${words.undone(undo.count)}</p>`;
    return bar('result', words.readAllDone(undo.count), linkButton('undo', words.undo, feed.undo));
  }

  // A list that did not load says why in its own place.
  const warning = status !== 'error' && connectionWarning(view);
  const failure = readAll === 'failed' ? words.readAllFailed : undo?.status === 'failed' && words.saveFailed;
  return html`<div role="status">
      ${status === 'loading' ? html`<p class="visually-hidden">${words.loading}</p>` : nothing}
      ${warning ? bar('connection', warning, linkButton('reconnect', words.retry, refresh)) : nothing}
      ${renderResult()}
    </div>
    ${failure ? bar('alert', failure) : nothing}`;
}
