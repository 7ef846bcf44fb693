import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT } from '../support/run.js';
import { newPage } from './browser.js';
import { missingInCss, missingInScript, OLDEST } from './features.js';

const bundle = readFileSync(`${ROOT}/dist/inbox.min.js`, 'utf8');

// Lit tests for each of these before it uses it.
const OPTIONAL_FOR_LIT = ['.adoptedStyleSheets', '.replaceSync', '.trustedTypes'];
// Without it, a click on a link tells a new visit from a return.
const OPTIONAL = ['.navigation'];
// These are members of the store's state, of Lit's listener options and of Intl.Locale. Newer members of Window,
// Navigator and HTMLInputElement merely have the same names.
const NAMESAKES = ['.capture', '.connection', '.maximize', '.preferences'];
// iOS has no mouse pointer to give a shape to.
const CURSORS = ['cursor: default', 'cursor: pointer', 'cursor: progress'];

test("the bundle's script uses nothing that Chromium 86 or Safari 15.4 lacks", () => {
  expect(missingInScript(bundle)).toEqual([...OPTIONAL_FOR_LIT, ...OPTIONAL, ...NAMESAKES].sort());
});

test("the bundle's styles use nothing that they lack, outside @supports", async () => {
  const page = await newPage();
  await page.addScriptTag({ type: 'module', content: bundle });
  const sheets = await page.evaluate<
    string[]
  >(`Promise.all(['bell', 'center', 'list', 'preferences'].map(async (name) =>
    (await customElements.whenDefined('belfry-' + name)).elementStyles.join('')))`);
  expect(Math.min(...sheets.map((sheet) => sheet.length))).toBeGreaterThan(5000);
  expect(missingInCss(sheets.join(''))).toEqual(CURSORS);
});

test('the check finds features that are too new', () => {
  const script =
    'AbortSignal.timeout(1); a.at(-1); structuredClone(a); /(?<=a)/; class A { static {} }; h`<p ?inert=1>`';
  expect(missingInScript(script)).toEqual([
    '.at',
    'AbortSignal.timeout',
    'classes.static.initialization_blocks',
    'inert=',
    'regular_expressions.lookbehind_assertion',
    'structuredClone',
  ]);
  expect(() => missingInScript('await 1')).toThrow();
  const css = 'a:is(b):has(c) { inset: 0; height: 1dvh; overflow: clip; color: color-mix(in srgb, red, blue) }';
  expect(missingInCss(css)).toEqual([':has', ':is', 'color-mix()', 'dvh', 'inset', 'overflow: clip']);
});

test('the manual states the same minimum', () => {
  const manual = readFileSync(`${ROOT}/docs/inbox.md`, 'utf8');
  expect(manual).toContain(`Chromium ${OLDEST.chrome} and Safari ${OLDEST.safari}`);
});
