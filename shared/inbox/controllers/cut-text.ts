import type { LitElement } from 'lit';

const CLAMPED = '[part=item-title] [dir],[part=item-body]';

/** Finds the rows whose title or body does not fit its lines. It returns the function that says so of a row. */
export function cutTextController(host: LitElement): (id: string) => boolean {
  let cutIds: (string | undefined)[] = [];
  let observer: ResizeObserver | undefined;
  /** It is as wide as the list and has no height, so what `measure` changes does not call it again. */
  let ruler: Element | null = null;

  function measure(): void {
    const before = String(cutIds);
    // A glyph may reach a little below its line.
    const cut = [...host.renderRoot.querySelectorAll(CLAMPED)].filter(
      (text) => text.scrollHeight > text.clientHeight + 4,
    );
    cutIds = cut.map((text) => text.closest('li')?.dataset.id);
    if (String(cutIds) !== before) host.requestUpdate();
  }

  function observe(element: Element | null): void {
    if (element === ruler) return;
    ruler = element;
    observer ??= new ResizeObserver(measure);
    observer.disconnect();
    if (ruler) observer.observe(ruler);
  }

  host.addController({
    hostUpdated() {
      observe(host.isConnected ? host.renderRoot.querySelector('.new') : null);
      void host.updateComplete.then(measure);
    },
    hostDisconnected: () => observe(null),
  });

  return (id) => cutIds.includes(id);
}
