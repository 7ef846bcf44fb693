import { html, type TemplateResult } from 'lit';
import type { View } from './common.js';

/** Previous, next, and a field for any other page. A single page has no pager. */
export function renderPager(
  { messages, locale }: View,
  page: number,
  pageCount: number,
  goTo: (page: number, control: Element) => unknown,
  summary?: string,
): TemplateResult | undefined {
  if (pageCount === 1) return undefined;

  // The browser mirrors these two quotation marks in a right-to-left page, which it would not do for an icon.
  const step = (label: string, arrow: '‹' | '›', to: number): TemplateResult => {
    const exists = to >= 1 && to <= pageCount;
    return html`<button part="button" aria-label=${label} aria-disabled=${!exists}
      @click=${(event: Event) => exists && goTo(to, event.target as Element)}>${arrow}</button>`;
  };

  function jump(event: Event): void {
    const input = event.target as HTMLInputElement;
    const to = input.value ? Math.min(Math.max(Math.round(Number(input.value)), 1), pageCount) : page;
    input.value = String(to);
    if (to !== page) goTo(to, input);
  }

  return html`<div part="pager" role="group" aria-label=${messages.pages}>
    <span class="total">${summary}</span>
    ${step(messages.previous, '‹', page - 1)}
    <input part="page-input" type="number" inputmode="numeric" min="1" max=${pageCount} aria-label=${messages.goToPage}
      .value=${String(page)} @blur=${jump} @keydown=${(event: KeyboardEvent) => event.key === 'Enter' && jump(event)}>
    <b aria-hidden="true">/ ${pageCount.toLocaleString(locale)}</b><span class="visually-hidden" role="status">${messages.pageOf(page, pageCount)}</span>
    ${step(messages.next, '›', page + 1)}
  </div>`;
}
