/** Scrolls an element to the middle if its top or bottom is out of view, or under something such as a sticky header. */
export function reveal(element: Element): void {
  const { left, width, top, bottom } = element.getBoundingClientRect();
  const root = element.getRootNode() as ShadowRoot;
  const isCovered = (y: number): boolean => {
    const onTop = root.elementFromPoint(left + width / 2, y);
    // A thread's pager is sticky too.
    const pager = onTop?.closest('[part=pager]');
    return !root.contains(onTop) || Boolean(pager && !pager.contains(element));
  };
  if (isCovered(top + 1) || isCovered(bottom - 1)) element.scrollIntoView({ block: 'center' });
}

/** Listens for `focusin`. The browser scrolls a control only to the window's edge, where a header may cover it. */
export function revealFocus({ target, relatedTarget }: FocusEvent): void {
  // With no `relatedTarget`, it is the window that has got the focus back, and nothing should move.
  if (relatedTarget && (target as Element).matches(':focus-visible:not(#feed)')) reveal(target as Element);
}

/** Scrolls whatever holds the element, from the inside out, until its top is `top` pixels below the window's. */
export function scrollTopTo(element: Element, top: number): void {
  for (let node: Node | null = element; node; node = node.parentNode ?? (node as ShadowRoot).host) {
    // `instant` overrules a host's smooth scrolling, after which the next measurement would be wrong.
    (node as Element).scrollBy?.({ top: element.getBoundingClientRect().top - top, behavior: 'instant' });
  }
}

const ROUTER_WAIT_MS = 3000;

function focusHeading(): void {
  const isLeftBehind = document.activeElement?.matches('body,main,belfry-bell');
  const page = ['main h1', 'main', 'h1'].map((selector) => document.querySelector<HTMLElement>(selector)).find(Boolean);
  if (!isLeftBehind || !page) return;
  if (page.tabIndex < 0) page.tabIndex = -1;
  page.focus({ preventScroll: true });
}

/** After a navigation, moves the focus to the new page, unless the host or the user has put it somewhere. */
export function focusNewPage(): void {
  // A router may draw the page some time after `navigate` has returned.
  const observer = new MutationObserver(focusHeading);
  observer.observe(document.body, { childList: true, subtree: true });
  setTimeout(() => observer.disconnect(), ROUTER_WAIT_MS);
  focusHeading();
}
