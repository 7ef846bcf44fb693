import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/run.js';
import { texts } from './browser.js';
import { titles } from './visitor.js';
import { World } from './world.js';

const world = new World();
const manual = readFileSync(`${ROOT}/docs/inbox.md`, 'utf8');
const examples = (language: string) =>
  [...manual.matchAll(/```(\w+)\n(.*?)```/gs)].filter((match) => match[1] === language).map((match) => match[2] ?? '');

/** The compiler's complaints about files in a project that has Belfry, React's types and Vue. */
function typeErrors(files: Record<string, string>): string {
  const cwd = mkdtempSync(join(tmpdir(), 'belfry-types-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/belfry'));
  for (const name of ['@types', 'vue']) symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  for (const [name, source] of Object.entries(files)) writeFileSync(join(cwd, name), source);
  const flags = '--noEmit --strict --skipLibCheck --jsx react-jsx --module preserve'.split(' ');
  return spawnSync(join(ROOT, 'node_modules/.bin/tsc'), [...flags, ...Object.keys(files)], { cwd, encoding: 'utf8' })
    .stdout;
}

const VALUES: Record<string, string> = {
  inbox: 'inbox',
  locale: `'de'`,
  theme: `'dark'`,
  messages: `{ title: 'Post', total: (count) => count.toFixed() }`,
  flat: 'true',
  renderItem: `(item) => ({ leading: item.title, actions: [document.createElement('button')] })`,
  centerUrl: `'/inbox'`,
  query: `{ category: ['comment'], page: 2 }`,
};

/** Each element with the properties that the manual's table gives it. */
function documentedProperties(): [tag: string, names: string[]][] {
  const table = manual.split('| Property (attribute) |')[1]?.split('\n\n')[0] ?? '';
  const rows = [...table.matchAll(/^\| `(\w+)`[^|]*\| ([^|]+) \|/gm)];
  expect(rows.map(([, name]) => name).sort()).toEqual(Object.keys(VALUES).sort());
  return ['bell', 'center', 'list', 'preferences'].map((element) => [
    `belfry-${element}`,
    rows.filter(([, , of]) => of === 'all' || of?.includes(element)).map(([, name]) => name ?? ''),
  ]);
}

const REACT_VALUES = { ...VALUES, renderItem: '(item) => ({ leading: item.title, actions: <button /> })' };
const jsxProps = (names: string[], values = VALUES) => names.map((name) => `${name}={${values[name]}}`).join(' ');
const componentOf = (tag: string) => tag.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());

const PRELUDE = `import type { Inbox } from 'belfry/inbox'; declare const inbox: Inbox;`;

test("the manual's TypeScript compiles, and so does every documented property in JSX, in Vue and on the element", () => {
  const elements = documentedProperties();
  const each = (write: (tag: string, names: string[]) => string) => elements.map((args) => write(...args)).join(';\n');
  const [react = '', ...others] = examples('tsx');
  const errors = typeErrors({
    'host.d.ts': `declare function currentToken(): string; declare function renewToken(): Promise<string>;
      declare const router: { navigate(route: string): void };`,
    'manual.tsx': [react, ...others].join('\n'),
    'jsx.tsx': `import 'belfry/inbox/react'; ${PRELUDE}
      ${each((tag, names) => `<${tag} key="k" className="c" ${jsxProps(names)} />`)};
      <belfry-bell center-url="/inbox" ref={(bell) => void bell?.show()} onbelfry-open={(e) => e.detail.item.title} />;
      <belfry-center query="page=2" onbelfry-query={(e) => e.detail.query.page} />;
      // @ts-expect-error: there is no such theme
      <belfry-bell theme="blue" />;`,
    'components.tsx': `import * as Belfry from 'belfry/inbox/react'; import de from 'belfry/inbox/messages/de'; ${PRELUDE}
      ${each((tag, names) => `<Belfry.${componentOf(tag)} className="c" ${jsxProps(names, REACT_VALUES)} />`)};
      <Belfry.BelfryBell messages={de} ref={(bell) => void bell?.show()} onOpen={(e) => e.detail.item.title} />;
      <Belfry.BelfryList onQuery={(e) => e.detail.url} />;
      // @ts-expect-error: only a panel has a query
      <Belfry.BelfryBell query="page=2" />;`,
    'vue.ts': `import 'belfry/inbox/vue'; import type { GlobalComponents } from 'vue'; ${PRELUDE}
      declare function use<Tag extends keyof GlobalComponents>(tag: Tag, props: InstanceType<GlobalComponents[Tag]>['$props']): void;
      ${each((tag, names) => `use('${tag}', { ${names.map((name) => `${name}: ${VALUES[name]}`)} })`)};
      use('belfry-bell', { onBelfryOpen: (e) => e.detail.outcome });
      // @ts-expect-error: there is no such theme
      use('belfry-bell', { theme: 'blue' });`,
    'dom.ts': `${PRELUDE}
      ${each((tag, names) => names.map((name) => `document.createElement('${tag}').${name} = ${VALUES[name]}`).join(';'))};
      document.createElement('belfry-list').addEventListener('belfry-open', (e) => e.detail.newTab);
      document.addEventListener('belfry-query', (e) => e.detail.search);`,
  });
  expect(react).toContain('<BelfryBell');
  expect(errors).toBe('');
});

test("every example's getToken honours `renew`", () => {
  const definitions = manual.match(/getToken: .*/g);
  expect(definitions?.length).toBeGreaterThanOrEqual(3);
  expect(new Set(definitions).size).toBe(1);
  expect(examples('html')[0]).toContain(definitions?.[0]);
  expect(definitions?.[0]).toContain('renew');
});

test("the plain HTML example renews a token that is refused, and its recipe adds the query to the host's own URL", async () => {
  const user = await world.user([{ severity: 'error' }, {}]);
  const visitor = await world.visit(user);
  const { page } = visitor;
  const recipe = examples('js').find((example) => example.includes('belfry-query'));
  const body = `<script>const currentToken = () => window.token ?? 'expired';
      const renewToken = async () => (window.token = host.token);</script>
    ${examples('html')[0]?.replace('http://127.0.0.1:3000', world.stack.apiUrl)}<script type="module">${recipe}</script>`;
  await page.goto(`${world.serve('/example', body)}?tab=my%20inbox&severity=error#top`);
  await texts(titles(visitor.panel)).toEqual(['N1']);
  await visitor.choose('Severity', 'Info');
  expect(page.url().split('?')[1]).toBe('tab=my%20inbox&severity=info#top');
});
