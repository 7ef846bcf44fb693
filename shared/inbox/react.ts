'use client';
// `belfry/inbox/react`: the elements as components of React 18 and 19, and the types of their tags in JSX.
import { createComponent } from '@lit/react';
import * as React from 'react';
import { createPortal, flushSync } from 'react-dom';
import type { BellProperties, CommonProperties, PanelProperties } from './elements/element.js';
import * as elements from './index.js';
import { searchOf } from './query.js';

/** What a host adds to a row: `leading` in place of the icon, and `actions` under the text. */
export type RenderItem = (
  item: elements.NotificationItem,
) => { leading?: React.ReactNode; actions?: React.ReactNode } | null | undefined;

type Attributes = Omit<React.HTMLAttributes<HTMLElement>, 'children' | 'dangerouslySetInnerHTML'>;

interface ListProps {
  /** Gives a row React nodes of the host's own. It may be called at any time, so it cannot call hooks itself. */
  renderItem?: RenderItem;
  /** Listens for `belfry-open`. */
  onOpen?: (event: elements.OpenEvent) => void;
}

/** The props of `BelfryBell`. */
export type BellProps = Attributes & Omit<BellProperties, 'renderItem' | 'center-url'> & ListProps;

/** The props of `BelfryCenter` and `BelfryList`. */
export interface PanelProps extends Attributes, Omit<PanelProperties, 'renderItem'>, ListProps {
  /** Listens for `belfry-query`. */
  onQuery?: (event: elements.QueryEvent) => void;
}

/** The props of `BelfryPreferences`. */
export type PreferencesProps = Attributes & CommonProperties;

type Component<Element, Props> = React.ForwardRefExoticComponent<Props & React.RefAttributes<Element>>;
type ListElement = elements.BelfryBell | elements.BelfryList;

/** A row on show, and the nodes that React renders its content into. */
interface Row {
  item: elements.NotificationItem;
  leading: HTMLElement;
  actions: HTMLElement;
}

// React 18 warns of a layout effect on a server.
const useLayoutEffect = typeof document === 'undefined' ? React.useEffect : React.useLayoutEffect;

/** A node that leaves the layout to its children. */
function createContainer(): HTMLElement {
  const container = document.createElement('div');
  container.style.display = 'contents';
  return container;
}

const isRendered = (node: React.ReactNode): boolean => Boolean(node) || node === 0;

/**
 * Gives the element a `renderItem` that returns empty nodes, and fills those through portals. The host's nodes so keep
 * their context and their state for as long as the row is shown.
 */
function usePortals(
  elementRef: React.RefObject<ListElement | null>,
  renderItem: RenderItem | undefined,
): [renderContainers: elements.RenderItem | undefined, portals: React.ReactNode] {
  const [rows, setRows] = React.useState<Row[]>([]);
  const [requested] = React.useState(() => new Map<string, Row>());

  const renderContainers = React.useMemo((): elements.RenderItem | undefined => {
    if (!renderItem) return undefined;
    return (item) => {
      const content = renderItem(item);
      const { leading = createContainer(), actions = createContainer() } = requested.get(item.id) ?? {};
      requested.set(item.id, { item, leading, actions });
      return { leading: isRendered(content?.leading) && leading, actions: isRendered(content?.actions) && actions };
    };
  }, [renderItem, requested]);

  useLayoutEffect(() => {
    const element = elementRef.current;
    let last: Row[] = [];
    const controller = {
      // This runs after the element's own controllers, which have put the containers in place.
      hostUpdate() {
        for (const [id, { leading, actions }] of requested) {
          if (!element?.contains(leading) && !element?.contains(actions)) requested.delete(id);
        }
        const shown = [...requested.values()];
        if (shown.length === last.length && shown.every((row, index) => row === last[index])) return;
        last = shown;
        // The rows need their full height before the element scrolls back to its place.
        flushSync(() => setRows(shown));
        // That may have set other props too, which this update has passed.
        queueMicrotask(() => element?.requestUpdate());
      },
    };
    element?.addController(controller);
    return () => element?.removeController(controller);
  }, [elementRef, requested]);

  const portals = rows.flatMap(({ item, leading, actions }) => {
    const content = renderItem?.(item);
    return [
      createPortal(content?.leading, leading, `leading-${item.id}`),
      createPortal(content?.actions, actions, `actions-${item.id}`),
    ];
  });
  return [renderContainers, portals];
}

/** A component that sets its props as the element's properties, which React 18 never does, nor 19 in hydration. */
function wrap<Element, Props>(tagName: string, elementClass: CustomElementConstructor): Component<Element, Props> {
  return createComponent({
    react: React,
    tagName,
    // A class has its properties only once it is registered, and another copy of this package may have come first.
    elementClass: globalThis.customElements?.get(tagName) ?? elementClass,
    events: { onOpen: 'belfry-open', onQuery: 'belfry-query' },
    displayName: tagName,
  }) as Component<Element, Props>;
}

/** The same for an element that has a list. */
function wrapList<Element extends ListElement, Props>(
  tagName: string,
  elementClass: new () => Element,
): Component<Element, Props> {
  const Wrapped = wrap<Element, PanelProperties>(tagName, elementClass);
  return React.forwardRef<Element, PanelProps>(function BelfryElement({ renderItem, query, ...props }, ref) {
    const elementRef = React.useRef<Element>(null);
    React.useImperativeHandle(ref, () => elementRef.current as Element, []);
    const [renderContainers, portals] = usePortals(elementRef, renderItem);

    // Set at each render like the other props, a query would take back the filters that the user has chosen since.
    const search = query == null ? undefined : searchOf(query);
    useLayoutEffect(() => {
      if (elementRef.current && 'query' in elementRef.current) elementRef.current.query = search;
    }, [search]);

    const element = React.createElement(Wrapped, { ...props, renderItem: renderContainers, ref: elementRef });
    return React.createElement(React.Fragment, null, element, portals);
  }) as Component<Element, Props>;
}

/** `<belfry-bell>`: the unread count, and a drawer with the latest notifications. */
export const BelfryBell = wrapList<elements.BelfryBell, BellProps>('belfry-bell', elements.BelfryBell);

/** `<belfry-center>`: every notification, with filters. */
export const BelfryCenter = wrapList<elements.BelfryCenter, PanelProps>('belfry-center', elements.BelfryCenter);

/** `<belfry-list>`: the customers' simple list. */
export const BelfryList = wrapList<elements.BelfryList, PanelProps>('belfry-list', elements.BelfryList);

/** `<belfry-preferences>`: the switches of the types that can be muted. */
export const BelfryPreferences = wrap<elements.BelfryPreferences, PreferencesProps>(
  'belfry-preferences',
  elements.BelfryPreferences,
);

interface Listeners {
  'onbelfry-open'?: (event: elements.OpenEvent) => void;
  'onbelfry-query'?: (event: elements.QueryEvent) => void;
}

type Tag<Instance, Properties> = React.DetailedHTMLProps<React.HTMLAttributes<Instance>, Instance> & Properties;

declare module 'react' {
  namespace JSX {
    interface IntrinsicElements {
      'belfry-bell': Tag<elements.BelfryBell, BellProperties & Listeners>;
      'belfry-center': Tag<elements.BelfryCenter, PanelProperties & Listeners>;
      'belfry-list': Tag<elements.BelfryList, PanelProperties & Listeners>;
      'belfry-preferences': Tag<elements.BelfryPreferences, CommonProperties>;
    }
  }
}
