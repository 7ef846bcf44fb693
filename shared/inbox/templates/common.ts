// What every template is drawn from, and the pieces that several of them use.
import { html, type TemplateResult } from 'lit';
import { hasStatus } from '../client.js';
import type { Muting } from '../controllers/muting.js';
import type { Messages } from '../messages.js';
import type { Feed } from '../store/feed-types.js';
import type { Inbox, InboxState, Labels } from '../store/types.js';
import { icon } from './icons.js';

/** What every piece of a component is drawn from. */
export interface View {
  messages: Messages;
  locale: string;
  inbox: Inbox | undefined;
  state: InboxState | undefined;
  labels: Labels | undefined;
  muting: Muting;
}

/** Whether the user may mute this type. */
export function canMute({ labels }: View, type: string): boolean {
  return Boolean(labels?.types.some((info) => info.type === type && info.can_mute));
}

/** A button that looks like a link. One that is not `enabled` can keep the focus, as a `disabled` one could not. */
export function linkButton(part: string, label: unknown, press: () => unknown, enabled = true): TemplateResult {
  return html`<button part=${part} class="link" aria-disabled=${!enabled} @click=${() => enabled && press()}>${label}</button>`;
}

/** What stands in for rows that are loading. */
export function renderLoading(): TemplateResult {
  return html`<div part="loading">${[1, 2, 3].map(() => html`<div class="ghost"><i></i><i></i></div>`)}</div>`;
}

/** What stands in for a list that has nothing in it. */
export function renderEmpty(heading: string, more?: unknown): TemplateResult {
  return html`<div part="empty" class="state" role="status">${icon('bell')}<strong>${heading}</strong>${more}</div>`;
}

/** What stands in for a list that could not be loaded. `clearFilters` is offered if the server refused the query. */
export function renderLoadError(
  { messages, state }: View,
  retry: () => unknown,
  clearFilters?: unknown,
): TemplateResult {
  const hasNoUser = state?.connection === 'signed-out';
  return html`<div part="load-error" class="state" role="alert">
    ${icon(hasNoUser ? 'user' : 'refresh')}<strong>${hasNoUser ? messages.signedOut : messages.loadFailed}</strong>
    <button part="button" @click=${retry}>${messages.retry}</button>${hasStatus(state?.error, 400) ? clearFilters : undefined}
  </div>`;
}

/** Why what is on show may be out of date, if it may be. */
export function connectionWarning({ messages, state }: View): string | undefined {
  return { ok: undefined, stale: messages.stale, 'signed-out': messages.signedOut }[state?.connection ?? 'ok'];
}

/** Whether "signed out" stands in for a list. Nothing else of that list is shown then, since it is the last user's. */
export function isSignedOut({ state }: View, feed?: Feed): boolean {
  return feed?.getState().status === 'error' && state?.connection === 'signed-out';
}

/** Whether a feed's query and Undo may be somebody else's, and so must not be shown. */
export function isUnverified(view: View, feed?: Feed): boolean {
  return feed?.getState().isRestoring || isSignedOut(view, feed);
}
