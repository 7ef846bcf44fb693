import { html, type TemplateResult } from 'lit';
import type { Model } from './model.js';

/** A link to another page of the demo. A click with a modifier key is left to the browser. */
export function linkView(model: Model, route: string, text: string, className = ''): TemplateResult {
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    void model.navigate(route);
  };
  return html`<a class=${className} href="${route}?person=${model.person}" @click=${follow}>${text}</a>`;
}
