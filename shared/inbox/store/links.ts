import type { TargetType } from '../../contract/constants.js';
import type { Target } from '../../contract/http.js';

/** Turns a target into a route of the host's. Returning nothing goes nowhere. */
export type RouteBuilder = (target: Target) => string | null | undefined;

/** Where notifications may lead. The server names a target, never a URL. */
export interface LinkOptions {
  /** A route builder for each `target_type` that this front end has a page for. */
  routes?: { [Type in TargetType]?: RouteBuilder } & { [type: string]: RouteBuilder | undefined };
  /** Goes to a route, as a router's `push` does. By default the page loads it. */
  navigate?(route: string): unknown;
}

/** The host's route to a target, if it is available and of a type that the host has listed. */
export function routeTo(target: Target, { routes = {} }: LinkOptions): string | undefined {
  const type = target.target_type;
  if (!target.available || type === null || !Object.hasOwn(routes, type)) return undefined;
  return routes[type]?.(target) || undefined;
}

/** Goes to a route in the host's way. */
export async function navigate(route: string, options: LinkOptions): Promise<void> {
  await (options.navigate ? options.navigate(route) : location.assign(route));
}
