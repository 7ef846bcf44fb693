import type { Locator, Page, Route } from 'playwright-core';
import { expect } from 'vitest';

/** Somebody with the host's page open. The page's clock stands still until `wait` moves it. */
export class Visitor {
  /** Each request to query-api, such as `PUT /7/read`. */
  readonly requests: string[] = [];
  readonly bell: Locator;
  readonly badge: Locator;
  readonly drawer: Locator;
  /** The centre or the list. */
  readonly panel: Locator;

  constructor(readonly page: Page) {
    this.bell = page.locator('[part=bell]');
    this.badge = page.locator('[part=badge]');
    this.drawer = page.locator('dialog');
    this.panel = page.locator('[part=panel]');
    page.on('request', (request) => {
      const path = request.url().split('/notifications')[1];
      if (path !== undefined) this.requests.push(`${request.method()} ${path}`);
    });
  }

  /** Lets time pass, and returns how many refreshes began meanwhile. */
  async wait(seconds: number): Promise<number> {
    const before = await this.#refreshes();
    await this.page.clock.runFor(seconds * 1000);
    return (await this.#refreshes()) - before;
  }

  /** Counted in the page, so that a request that has just begun cannot be missed. */
  #refreshes(): Promise<number> {
    return this.page.evaluate(`host.fetched.filter((url) => /unread-count$|notifications[?]/.test(url)).length`);
  }

  /** Waits for the next poll, and for its answers. */
  async poll(): Promise<void> {
    await this.settled();
    await this.wait(30);
    await this.settled();
  }

  /** Chooses a value of one of the centre's filters. */
  async choose(filter: string, label: string): Promise<void> {
    await this.panel.getByLabel(filter, { exact: true }).selectOption({ label });
    await this.settled();
  }

  /** Types a number into the panel's pager. */
  async goToPage(page: number): Promise<void> {
    const field = this.panel.getByLabel('Go to page').last();
    await field.fill(String(page));
    await field.press('Enter');
    await this.settled();
  }

  /** Presses the panel's read-all button, which must have this name, and waits until it says that it is done. */
  async readAll(name: string): Promise<void> {
    await this.panel.locator('[part=read-all]').getByText(name, { exact: true }).click();
    await this.panel.getByRole('button', { name: 'Undo' }).waitFor();
    await this.settled();
  }

  /** The same page in another tab of the same browser. */
  async inAnotherTab(): Promise<Visitor> {
    const other = new Visitor(await this.page.context().newPage());
    await other.page.goto(this.page.url());
    await other.settled();
    return other;
  }

  /** Waits until every request that the page has made has been answered and read. */
  async settled(): Promise<void> {
    await expect.poll(() => this.page.evaluate('host.inFlight'), { interval: 10 }).toBe(0);
  }

  /** Changes what the host's own code does or knows. */
  async setHost(change: object): Promise<void> {
    await this.page.evaluate(`void Object.assign(host, ${JSON.stringify(change)})`);
  }

  /** The routes that the host was told to go to. */
  visited(): Promise<string[]> {
    return this.page.evaluate('host.visited');
  }

  /** Headless Chromium never hides a page by itself. */
  async setVisibility(value: DocumentVisibilityState): Promise<void> {
    await this.page.evaluate((value) => {
      Object.defineProperty(document, 'visibilityState', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  }

  /** Cuts off the matching requests, until the returned function is called. */
  async cut(url: RegExp): Promise<() => Promise<void>> {
    await this.page.route(url, (route) => route.abort());
    return () => this.page.unroute(url);
  }

  /** Answers the matching requests with an error, until the returned function is called. */
  async refuse(url: RegExp, status: number): Promise<() => Promise<void>> {
    await this.page.route(url, (route) =>
      route.fulfill({ status, json: {}, headers: { 'access-control-allow-origin': '*' } }),
    );
    return () => this.page.unroute(url);
  }

  /** Lets the server answer the next matching request, and holds the answer back until `deliver`. */
  async delayAnswer(url: RegExp): Promise<{ answered: Promise<unknown>; deliver(): Promise<void> }> {
    let hold: (route: Route) => void = () => undefined;
    const answered = new Promise<Route>((resolve) => {
      hold = resolve;
    }).then(async (route) => ({ route, response: await route.fetch() }));
    await this.page.route(url, (route) => hold(route), { times: 1 });
    return { answered, deliver: () => answered.then(({ route, response }) => route.fulfill({ response })) };
  }
}

/** The titles of the rows in a drawer or a panel. */
export const titles = (within: Locator): Locator => within.locator('[part=item-title] [dir]');

/** The row with this title. */
export const row = (within: Locator, title: string): Locator =>
  within.locator('li[part~=item]').filter({ has: within.page().getByText(title, { exact: true }) });

/** A row's link to a refund. */
export const refundRef = (ref_id: string | number): object => ({ ref_type: 'refund_detail', ref_id });

/** The rows that are shown as unread. */
export const unreadRows = (within: Locator): Locator => within.locator('li[part~=unread]');

/** Runs in the page before its own scripts: it sets up `host`, and counts the requests that are under way. */
export function installHost(given: object): void {
  const host = { ...given, visited: [], renewals: 0, payouts: 0, fetched: [] as string[], inFlight: 0 };
  const realFetch = fetch;
  async function countedFetch(url: string, init: RequestInit): Promise<Response> {
    host.fetched.push(url);
    host.inFlight++;
    try {
      const response = await realFetch(url, init);
      const body = await response.json();
      return Object.assign(response, { json: async () => body });
    } finally {
      host.inFlight--;
    }
  }
  addEventListener('click', ({ target }) => {
    if ((target as Element).matches('article button')) host.payouts++;
  });
  Object.assign(window, { host, fetch: countedFetch });
}
