import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { findChromium } from '../../shared/local-servers/chromium.js';

const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

/** Starts a headless Chromium that calls no outside service. */
export async function launchBrowser(): Promise<Browser> {
  return chromium.launch({ ...(await findChromium()), args: [...OFFLINE, '--disable-gpu', '--no-first-run'] });
}

/** A page for the present test, which fails if a script throws or the Content-Security-Policy blocks anything. */
export async function newPage(browser: Browser, options?: BrowserContextOptions): Promise<Page> {
  const context = await browser.newContext({ reducedMotion: 'reduce', timezoneId: 'Asia/Shanghai', ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security.Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** Polls the texts of everything that a locator matches. */
export function texts(locator: Locator): ReturnType<typeof expect.poll<string[]>> {
  return expect.poll(async () => (await locator.allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim()));
}

/** Whether the element has the keyboard's focus. */
export function hasFocus(locator: Locator): Promise<boolean> {
  return locator.evaluate((element) => (element.getRootNode() as ShadowRoot).activeElement === element);
}

/** What axe finds wrong with the page as it is now, under all its rules. The page's clock must be running. */
export async function violations(page: Page): Promise<string[]> {
  if (await page.evaluate('!window.axe')) await page.evaluate(axe.source);
  const results: axe.AxeResults = await page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false })`);
  return results.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
