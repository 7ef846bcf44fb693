// The first click of a double click often puts something else under the pointer: the drawer, another page of rows, or
// the host's next page. So the second click is swallowed wherever it lands, also outside the components.

const DOUBLE_CLICK_MS = 500;
const SAME_SPOT_PIXELS = 12;
const PRESS_EVENTS = ['pointerdown', 'mousedown', 'mouseup', 'click', 'auxclick', 'dblclick'] as const;

/** The page's last click, if it was a pointer's click in a component. */
let first: { x: number; y: number; time: number; control: unknown } | undefined;

/** The button, link or row that an event is aimed at, inside any shadow root. */
function controlOf(event: Event): unknown {
  const target = event.composedPath()[0] as Element;
  return target.closest?.('button,a,li') ?? target;
}

function isSecondClick(event: MouseEvent): boolean {
  if (!first || (event.type === 'click' && event.detail === 0)) return false;
  // Not every touch screen counts clicks. There, a second tap is one that meets another control at the same spot.
  const isSoon = performance.now() - first.time < DOUBLE_CLICK_MS;
  const isNear = Math.hypot(event.clientX - first.x, event.clientY - first.y) < SAME_SPOT_PIXELS;
  return event.detail > 1 || (isSoon && isNear && controlOf(event) !== first.control);
}

function onPress(event: MouseEvent): void {
  if (isSecondClick(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === 'click') first = undefined;
}

/** Listens for clicks in a component, and makes sure that a second one does nothing. */
export function guardAgainstSecondClick(event: MouseEvent): void {
  // A click from the keyboard has no count, and a form field needs its own double click.
  if (event.detail === 0 || (event.target as Element).closest('input,select')) return;
  first = { x: event.clientX, y: event.clientY, time: performance.now(), control: controlOf(event) };
  // Adding the same listener again does nothing.
  for (const type of PRESS_EVENTS) addEventListener(type, onPress, true);
}

/** Waits until no second click can come. A newly loaded document would not know to swallow it. */
export async function afterSecondClick(): Promise<void> {
  const remaining = first ? first.time + DOUBLE_CLICK_MS - performance.now() : 0;
  if (remaining > 0) await new Promise((resolve) => setTimeout(resolve, remaining));
}
