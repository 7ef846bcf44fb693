import type { NotificationItem } from '../../contract/http.js';
import type { InboxElement } from '../elements/element.js';
import type { FeedQuery } from '../query.js';
import { afterSecondClick } from '../second-click.js';
import { canAct } from '../store/action.js';
import type { Feed, FeedOptions, OpenOutcome } from '../store/feed-types.js';
import { isThread } from '../store/pages.js';
import type { Inbox } from '../store/types.js';
import { cutTextController } from './cut-text.js';
import { fire } from './events.js';
import { hostContentController, type ItemContent, type RenderItem } from './host-content.js';
import { focusNewPage } from './scrolling.js';
import { keepSubscribed } from './subscription.js';

/** An element that shows a feed. */
export type FeedHost = InboxElement & { flat?: boolean; renderItem?: RenderItem };

/** What holds a list, and so what differs between the drawer and a panel in the page. */
export interface Frame {
  /** Whether the list is put away, and needs no feed. */
  isClosed?(): boolean;
  /** Makes the feed, adding to what the controller gives. */
  createFeed(inbox: Inbox, query: FeedQuery, options: FeedOptions): Feed;
  /** Called while the feed still has its state, just before it is dropped. */
  beforeEnd?(): void;
  /** Whether the top of the list is out of view. */
  isScrolled(): boolean;
  scrollToTop(): void;
  /** Called just before the host's `navigate`. */
  beforeNavigate(item: NotificationItem): void;
  /** Called when opening a row in this tab has run its course. */
  afterOpen?(outcome: OpenOutcome): void;
}

/** Where a row was, in the list that had this query. */
interface Spot {
  query: FeedQuery;
  index: number;
}

/** An element's list, and what its controls do. */
export interface FeedController {
  /** The feed that is on show, if there is one. */
  feed?: Feed;
  /** Whether the preferences are shown in place of the list. */
  showsPreferences?: boolean;
  /** The row whose mute button was pressed last, until a row is opened or marked. */
  mutedFrom?: string;
  /** The rows that were opened and archived last. */
  openedAt?: Spot;
  archivedAt?: Spot;
  /** The row whose buttons a touch screen shows. */
  menuId?: string;
  toggleMenu(id: string): void;
  /** Whether a row's text is cut off, or is shown whole at the user's wish. */
  textOf(id: string): 'cut' | 'whole' | undefined;
  toggleText(id: string): void;
  /** Whether read-all and archiving can be used now. */
  canAct(): boolean;
  /** Archives a row, or the thread that it stands for; or brings a row back. */
  setArchived(item: NotificationItem, archived: boolean): void;
  /** What the host's `renderItem` gave for a row. */
  contentOf(id: string): ItemContent | undefined;
  /** What a click on a notification does. */
  openRow(item: NotificationItem, newTab: boolean): Promise<void>;
  /** Loads another page, and then shows its top: a page is read from there, by eye and by keyboard. */
  showPage(page: number): Promise<void>;
  togglePreferences(): void;
}

/** Keeps an element's feed for as long as it is on show, and looks after the focus in it. */
export function feedController(host: FeedHost, frame: Frame): FeedController {
  const contentOf = hostContentController(host, () => list.feed);
  const isCut = cutTextController(host);
  const shownWhole = new Set<string>();
  const textOf: FeedController['textOf'] = (id) => (shownWhole.has(id) ? 'whole' : isCut(id) ? 'cut' : undefined);
  const list: FeedController = {
    canAct: () => Boolean(list.feed && canAct(list.feed.getState())),
    contentOf,
    textOf,
    toggleText,
    toggleMenu,
    setArchived,
    openRow,
    showPage,
    togglePreferences,
  };
  let focused: Element | null | undefined;

  /** A row inside a thread counts as just after it. */
  function spotOf(feed: Feed, { id }: NotificationItem): Spot {
    const { query, items, thread } = feed.getState();
    const index = items.findIndex((item) => item.id === id);
    return { query, index: index < 0 ? items.findIndex((item) => item.thread?.key === thread?.key) + 1 : index };
  }

  function toggleMenu(id: string): void {
    list.menuId = list.menuId === id ? undefined : id;
    host.requestUpdate();
  }

  function toggleText(id: string): void {
    if (!shownWhole.delete(id)) shownWhole.add(id);
    host.requestUpdate();
  }

  function setArchived(item: NotificationItem, archived: boolean): void {
    const { feed } = list;
    if (!feed || !list.canAct()) return;
    list.archivedAt = spotOf(feed, item);
    list.menuId = undefined;
    void (archived && isThread(item)
      ? feed.archiveAll({ thread: item.thread?.key })
      : feed.setArchived(item, archived));
  }

  async function openRow(item: NotificationItem, newTab: boolean): Promise<void> {
    if (list.feed?.getState().status !== 'ready') return;
    list.mutedFrom = list.menuId = undefined;
    list.openedAt = spotOf(list.feed, item);
    const outcome = await list.feed.open(item, {
      newTab,
      beforeLoad: afterSecondClick,
      beforeNavigate: () => frame.beforeNavigate(item),
    });
    if (outcome === 'cancelled') return;
    fire(host, 'belfry-open', { item, outcome, newTab });
    if (newTab) return;
    if (outcome === 'navigated') focusNewPage();
    frame.afterOpen?.(outcome);
  }

  async function showPage(page: number): Promise<void> {
    await list.feed?.setQuery({ page });
    await host.updateComplete;
    focusFeed();
    frame.scrollToTop();
  }

  function togglePreferences(): void {
    list.showsPreferences = !list.showsPreferences;
    host.requestUpdate();
  }

  function focusFeed(): void {
    host.renderRoot.querySelector<HTMLElement>('#feed')?.focus({ preventScroll: true });
  }

  /** An arrival waits if it would go unseen, or would move what the keyboard is on. */
  function holdsStill(): boolean {
    const focusedInRow = host.renderRoot.querySelector('li :focus-visible') ?? host.querySelector(':focus-visible');
    return Boolean(frame.isScrolled() || list.showsPreferences || focusedInRow);
  }

  /** Starts a feed if one is on show, and returns the function that ends it. */
  function start(): (() => void) | undefined {
    if (!host.inbox || frame.isClosed?.()) return undefined;
    list.feed = frame.createFeed(host.inbox, { threaded: !host.flat }, { holdsStill });
    const unsubscribe = list.feed.subscribe(() => host.requestUpdate());
    return () => {
      frame.beforeEnd?.();
      unsubscribe();
      list.feed = list.mutedFrom = list.menuId = list.showsPreferences = undefined;
      host.requestUpdate();
    };
  }

  keepSubscribed(host, () => [host.inbox, frame.isClosed?.()], start);
  host.addController({
    hostUpdate() {
      const threaded = !host.flat;
      focused = host.shadowRoot?.activeElement;
      if (list.feed?.getState().query.threaded === !threaded) void list.feed.setQuery({ threaded });
    },
    hostUpdated() {
      // A control that had the focus has gone, such as Undo or a row that no longer passes the filters.
      if (!focused || focused.isConnected) return;
      const undoInPlace = focused.closest('.tools') && host.renderRoot.querySelector<HTMLElement>('li [part=undo]');
      if (undoInPlace) undoInPlace.focus({ preventScroll: true });
      else focusFeed();
    },
  });
  return list;
}
