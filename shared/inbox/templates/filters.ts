import { html, type TemplateResult } from 'lit';
import { SEVERITIES } from '../../contract/constants.js';
import type { TypeInfo } from '../../contract/http.js';
import type { FeedQuery } from '../query.js';
import type { View } from './common.js';
import { icon } from './icons.js';

/** The name of the query's category. A host may set several, which are then shown as one choice. */
export function categoryLabel({ labels }: View, { category }: FeedQuery): string | undefined {
  const labelOf = (name: string): string => labels?.categories.find((info) => info.category === name)?.label ?? name;
  return category?.map(labelOf).join('/');
}

/** The centre's filters: category, type, severity and read state. */
export function renderFilters(view: View, query: FeedQuery, filter: (change: FeedQuery) => unknown): TemplateResult {
  const { messages, labels: { categories = [], types = [] } = {} } = view;
  const { type, severity, is_read } = query;
  const category = query.category?.join();

  function renderFilter<Value extends string | boolean>(
    label: string,
    known: [Value, string][],
    current: Value | undefined,
    choose: (value: Value | undefined) => unknown,
    currentLabel = String(current),
  ): TemplateResult {
    const choices: [Value | undefined, string][] = [[undefined, messages.all], ...known];
    // A filter that is in force is always shown, even one that the server does not offer.
    if (!choices.some(([value]) => value === current)) choices.push([current, currentLabel]);
    const onChange = (event: Event): unknown => choose(choices[(event.target as HTMLSelectElement).selectedIndex]?.[0]);
    const option = ([value, text]: [Value | undefined, string]): TemplateResult =>
      html`<option value=${value ?? ''} .selected=${value === current}>${text}</option>`;
    return html`<div class="filter" ?data-set=${current !== undefined}>
      <label for=${label}>${label}</label>
      <select part="filter" id=${label} @change=${onChange}>${choices.map(option)}</select>
      ${icon('down')}
    </div>`;
  }

  const typesIn = (chosen?: string): TypeInfo[] =>
    types.filter((info) => !chosen || chosen.split(',').includes(info.category));

  const filters = [
    renderFilter(
      messages.category,
      categories.map((info) => [info.category, info.label]),
      category,
      // A type of another category could match nothing.
      (chosen) => filter({ category: chosen?.split(','), type: typesIn(chosen).find((t) => t.type === type)?.type }),
      categoryLabel(view, query),
    ),
    renderFilter(
      messages.type,
      typesIn(category).map((info) => [info.type, info.label]),
      type,
      (chosen) => filter({ type: chosen }),
    ),
    renderFilter(
      messages.severity,
      SEVERITIES.map((name) => [name, messages[name]]),
      severity,
      (chosen) => filter({ severity: chosen }),
    ),
    // All of the archive is read.
    query.archived && is_read === undefined
      ? undefined
      : renderFilter(
          messages.status,
          [
            [false, messages.unread],
            [true, messages.read],
          ],
          is_read,
          (chosen) => filter({ is_read: chosen }),
        ),
  ];
  return html`<div part="filters">${filters}</div>`;
}
