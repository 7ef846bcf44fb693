import { html, nothing, type TemplateResult } from 'lit';
import { isKeyOf } from '../cast.js';
import type { Model } from './model.js';

/** The page that a notification leads to. */
export function recordView(model: Model, type: string): TemplateResult {
  const { words, record, locale } = model;
  const goBack = (event: Event): void => {
    event.preventDefault();
    void model.navigate('/notifications');
  };
  const back = html`<a class="back" href="/notifications" @click=${goBack}>${words.back}</a>`;
  if (record === undefined) return back;
  if (record === null || !isKeyOf(words.records, type)) {
    return html`${back}<section class="card record">
      <h2>${words.noAccess}</h2>
      <p>${words.noAccessLead}</p>
      <button class="button" @click=${() => model.setPermission(true)}>${words.restore}</button>
    </section>`;
  }
  const yuan = (fen: number): string => (fen / 100).toLocaleString(locale, { style: 'currency', currency: 'CNY' });
  const updated = new Date(record.updated_at).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'short' });
  return html`${back}<section class="card record">
    <h2>${words.records[type]} ${record.id}</h2>
    <dl>
      ${record.amount_fen === null ? nothing : html`<div><dt>${words.amount}</dt><dd>${yuan(record.amount_fen)}</dd></div>`}
      <div><dt>${words.updated}</dt><dd>${updated}</dd></div>
    </dl>
    <p>${words.revokeLead}</p>
    <button class="button" @click=${() => model.setPermission(false)}>${words.revoke}</button>
  </section>`;
}
