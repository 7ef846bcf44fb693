import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compileScript, parse } from 'vue/compiler-sfc';
import { ROOT } from '../support/run.js';
import { texts } from './browser.js';
import { bundle, runOnServer, visitApp } from './bundled-app.js';
import { refundRef, titles } from './visitor.js';
import { World } from './world.js';

const world = new World();
const example = /```vue\n(.*?)```/s.exec(readFileSync(`${ROOT}/docs/inbox.md`, 'utf8'))?.[1] ?? '';

// What the example leaves to the host.
const HOST = `const currentToken = () => host.token;
  const useRouter = () => ({ push: (route) => host.visited.push(route), resolve: (href) => ({ href }) });`;
const define = {
  __VUE_OPTIONS_API__: 'true',
  __VUE_PROD_DEVTOOLS__: 'false',
  __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: 'false',
};

/** The manual's component as `App`, with a listener added, compiled with the manual's option. */
function compile(ssr) {
  const compilerOptions = { isCustomElement: (tag) => tag.startsWith('belfry-') };
  const source = example
    .replace(/import .* from 'vue-router';/, HOST)
    .replace('http://127.0.0.1:3000', world.stack.apiUrl)
    .replace('<belfry-bell', '<belfry-bell @belfry-open="router.push($event.detail.outcome)"');
  const { descriptor } = parse(source, { templateParseOptions: compilerOptions });
  const templateOptions = { ssr, ssrCssVars: [], compilerOptions };
  return compileScript(descriptor, { id: 'app', inlineTemplate: true, genDefaultAs: 'App', templateOptions }).content;
}

test.each(['createApp', 'createSSRApp'])("the manual's Vue example works when %s mounts it", async (create) => {
  const server = `${compile(true)}; import { createSSRApp } from 'vue'; import { renderToString } from 'vue/server-renderer';
    renderToString(createSSRApp(App)).then(console.log);`;
  const html = create === 'createSSRApp' ? await runOnServer(server, {}) : '';
  const script = await bundle(`${compile(false)}; import { ${create} } from 'vue'; ${create}(App).mount('main');`, {
    define,
  });
  const visitor = await visitApp(world, await world.user([refundRef(7)]), { html, script });
  await texts(visitor.badge).toEqual(['1']);
  await visitor.bell.click();
  await titles(visitor.drawer).click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7', 'navigated']);
});
