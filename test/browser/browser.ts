import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { findChromium } from '../../shared/local-servers/chromium.js';

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

const DISABLED_FEATURES = [
  // Each new context would start processes for these, which costs more than most tests do.
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess',
  // This list replaces Playwright's, which has these.
  'AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,MediaRouter,PaintHolding',
  'AimEnabled,NetworkTimeServiceQuerying,OptimizationHints,Translate',
];

async function launch(): Promise<Browser> {
  const args = [...OFFLINE, `--disable-features=${DISABLED_FEATURES}`, '--disable-gpu', '--no-first-run'];
  return chromium.launch({ ...(await findChromium()), args });
}

let browser: Promise<Browser> | undefined;

/** This worker's headless Chromium, which calls no outside service. It ends with the worker. */
export function sharedBrowser(): Promise<Browser> {
  browser ??= launch();
  return browser;
}

/** A page for the present test, which fails if a script throws or the Content-Security-Policy blocks anything. */
export async function newPage(options?: BrowserContextOptions): Promise<Page> {
  const browser = await sharedBrowser();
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
