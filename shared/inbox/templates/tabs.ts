import { html, nothing, type TemplateResult } from 'lit';
import { displayCount } from '../../contract/constants.js';
import type { View } from './common.js';

/** One tab of the drawer. The first has no categories, and shows everything. */
export interface Tab {
  label: string;
  categories?: string[];
}

/** A tab for everything, then one for each category. Categories with the same `tab` share one. */
export function tabsOf({ messages, labels }: View): Tab[] {
  const groups = new Map<string, string[]>();
  for (const { category, label, tab } of labels?.categories ?? []) {
    groups.set(tab ?? label, [...(groups.get(tab ?? label) ?? []), category]);
  }
  return [{ label: messages.all }, ...[...groups].map(([label, categories]) => ({ label, categories }))];
}

function onKeyDown(event: KeyboardEvent): void {
  const list = event.currentTarget as HTMLElement;
  const tabs = [...list.querySelectorAll('button')];
  const from = tabs.indexOf(event.target as HTMLButtonElement);
  const rightward = getComputedStyle(list).direction === 'rtl' ? -1 : 1;
  const to = { ArrowLeft: from - rightward, ArrowRight: from + rightward, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  const tab = tabs[(to + tabs.length) % tabs.length];
  tab?.focus();
  tab?.click();
}

/** The tabs, each with its unread count where the server gives one. */
export function renderTabs(
  { messages, state }: View,
  tabs: Tab[],
  current: Tab | undefined,
  choose: (tab: Tab) => void,
): TemplateResult {
  const renderTab = (tab: Tab): TemplateResult => {
    const selected = tab === current;
    const unread = tab.categories?.reduce((sum, name) => sum + (state?.summary?.[name] ?? 0), 0);
    return html`<button part=${selected ? 'tab selected' : 'tab'} role="tab" id=${selected ? 'current-tab' : nothing}
      aria-selected=${selected} aria-label=${unread ? messages.withUnread(tab.label, displayCount(unread)) : nothing}
      tabindex=${selected ? 0 : -1} @click=${() => choose(tab)}>
      ${tab.label}${unread ? html` <span part="tab-count">${displayCount(unread)}</span>` : nothing}
    </button>`;
  };
  return html`<div part="tabs" role="tablist" aria-label=${messages.category} @keydown=${onKeyDown}>${tabs.map(renderTab)}</div>`;
}
