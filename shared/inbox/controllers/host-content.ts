import { html, type LitElement, nothing, render } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { NotificationItem } from '../../contract/http.js';
import type { Feed } from '../store/feed-types.js';
import { rowsOf } from '../store/pages.js';

type Content = Node | string | readonly (Node | string)[] | null | false;

/** What a host adds to a row. A string is shown as text. */
export interface ItemContent {
  /** In place of the icon, such as an avatar. */
  leading?: Content;
  /** Under the text, such as Approve and Reject. A click on them does not open the row. */
  actions?: Content;
}

/** It is called when a row is first shown, and again when the row or the function has changed. */
export type RenderItem = (item: NotificationItem) => ItemContent | null | undefined;

interface Rendered {
  /** What it was rendered from. A poll gives new objects, and must not replace a button that is being pressed. */
  json: string;
  renderItem: RenderItem;
  content?: ItemContent | null;
}

function renderOne(renderItem: RenderItem, item: NotificationItem, last?: Rendered): Rendered {
  const json = JSON.stringify(item);
  if (last?.json === json && last.renderItem === renderItem) return last;
  try {
    return { json, renderItem, content: renderItem(item) };
  } catch (error) {
    // The host's bug is reported, and the row is shown without its nodes.
    console.error(error);
    return { json, renderItem };
  }
}

/**
 * Keeps what the host's `renderItem` gives as children of the element, where the host's own styles and listeners reach
 * them. Each row shows its own through slots. It returns the function that gives a row's content.
 */
export function hostContentController(
  host: LitElement & { renderItem?: RenderItem },
  getFeed: () => Feed | undefined,
): (id: string) => ItemContent | undefined {
  let rendered = new Map<string, Rendered>();

  host.addController({
    hostUpdate() {
      const { renderItem } = host;
      const state = getFeed()?.getState();
      const last = rendered;
      rendered = new Map();
      for (const item of state ? rowsOf(state) : []) {
        if (renderItem && !rendered.has(item.id)) rendered.set(item.id, renderOne(renderItem, item, last.get(item.id)));
      }
      // An element without such content gets no children at all.
      if (rendered.size + last.size === 0) return;
      const slotted = (slot: string, content?: Content): unknown =>
        content ? html`<div slot=${slot}>${content}</div>` : nothing;
      const children = repeat(
        rendered,
        ([id]) => id,
        ([id, { content }]) => [slotted(`leading-${id}`, content?.leading), slotted(`actions-${id}`, content?.actions)],
      );
      render(children, host);
    },
  });

  return (id) => rendered.get(id)?.content ?? undefined;
}
