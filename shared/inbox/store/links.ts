import type { Family } from '../../contract/constants.js';
import type { NotificationItem, Target } from '../../contract/http.js';

/** Turns a target into a route of the host's. Returning nothing goes nowhere. */
export type RouteBuilder = (target: Target) => string | null | undefined;

/** Where notifications may lead. The server names a target, never a URL. */
export interface LinkOptions {
  /** A route builder for each `target_type` that this front end has a page for. */
  routes?: { [type: string]: RouteBuilder | undefined };
  /** Goes to a route, as a router's `push` does. By default the page loads it. */
  navigate?(route: string): unknown;
  /** The URL at which a new tab shows a route. By default it is the route itself. */
  href?(route: string): string;
}

/** Whether opening a notification asks for its target. The customers' family has no such route. */
export function hasTarget(item: NotificationItem, family: Family): boolean {
  return family === 'admin' && Boolean(item.ref_type);
}

/** The host's route to a target, if it is available and of a type that the host has listed. */
export function routeTo(target: Target, { routes = {} }: LinkOptions): string | undefined {
  const build = new Map<unknown, RouteBuilder | undefined>(Object.entries(routes)).get(target.target_type);
  return (target.available && build?.(target)) || undefined;
}

/** The URL of a route. */
export function hrefOf(route: string, options: LinkOptions): string {
  return options.href?.(route) ?? route;
}

/** Goes to a route in the host's way. `beforeLoad` is waited for if that is to load another document. */
export async function navigate(route: string, options: LinkOptions, beforeLoad?: () => unknown): Promise<void> {
  if (options.navigate) await options.navigate(route);
  else {
    await beforeLoad?.();
    location.assign(hrefOf(route, options));
  }
}

/** Opens a new tab, and returns false if the browser blocks it. With `noopener` it would not say so. */
export function openTab(href: string): boolean {
  const tab = open(href);
  if (tab) tab.opener = null;
  return Boolean(tab);
}
