import { html, nothing, type TemplateResult } from 'lit';
import { isKeyOf } from '../cast.js';
import type { Model } from './model.js';

function cardView(title: string, content: unknown): TemplateResult {
  return html`<section class="card record"><h2 id="record-title" tabindex="-1">${title}</h2>${content}</section>`;
}

const buttonView = (text: string, press: () => unknown, isPending = false): TemplateResult =>
  html`<button class="button" aria-disabled=${isPending} @click=${press}>${text}</button>`;

/** The page that a notification leads to. */
export function recordView(model: Model, type: string): TemplateResult {
  const { words, record, language } = model;
  const isPending = model.pending.has('permission');
  if (record === 'loading') return cardView(words.loading, nothing);
  if (record === 'failed') {
    const tryAgain = buttonView(words.tryAgain, () => model.load(true));
    return cardView(words.loadFailed, tryAgain);
  }
  if (record === 'denied' || !isKeyOf(words.records, type)) {
    const restore = buttonView(words.restore, () => model.setPermission(true), isPending);
    return cardView(words.noAccess, html`<p>${words.noAccessLead}</p>${restore}`);
  }
  const yuan = (fen: number): string => (fen / 100).toLocaleString(language, { style: 'currency', currency: 'CNY' });
  const updated = new Date(record.updated_at).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short' });
  return cardView(
    `${words.records[type]} ${record.id}`,
    html`<dl>
      ${record.amount_fen === null ? nothing : html`<div><dt>${words.amount}</dt><dd>${yuan(record.amount_fen)}</dd></div>`}
      <div><dt>${words.updated}</dt><dd>${updated}</dd></div>
    </dl>
    <p>${words.revokeLead}</p>
    ${buttonView(words.revoke, () => model.setPermission(false), isPending)}`,
  );
}
