import { html, raw } from 'hono/html';
import type { Family } from '../../../shared/contract/constants.js';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import type { OpenApiDocument } from './document.js';
import { type Route, routeSection } from './route-section.js';
import { fieldTable, type Html, table } from './tables.js';

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
  body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
  h2 { margin-top: 3rem }
  h3 { margin: 2.5rem 0 0; font: 600 1.1rem ui-monospace, monospace; overflow-wrap: anywhere }
  h4 { margin: .75rem 0 .25rem }
  p { margin: .25rem 0 }
  pre { margin: .25rem 0; padding: .75rem; border-radius: 6px; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere }
  ul { padding-left: 1.25rem; overflow-wrap: anywhere }
  table { width: 100%; margin: .75rem 0; border-collapse: collapse; table-layout: fixed }
  caption { text-align: left; font-weight: 600 }
  th, td { padding: .3rem .75rem .3rem 0; border-top: 1px solid #8884; text-align: left; vertical-align: top }
  th { font: .9rem/1.6 ui-monospace, monospace; overflow-wrap: anywhere }
  :is(th, td):not(:last-child) { width: 22% }`;

function routesOf({ paths }: OpenApiDocument): Route[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}

/** Shows as code what a description has between backticks. */
function withCode(description: string): Html[] {
  return description.split('`').map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));
}

function familySection(
  document: OpenApiDocument,
  { name, description }: OpenApiDocument['tags'][number],
  setup: string,
): Html {
  const tokenRules = document.components.securitySchemes[name]?.description.split(/^- /m).slice(1);
  const routes = routesOf(document).filter(({ tags }) => tags.includes(name));
  const links = routes.map(
    ({ operationId, method, path }) => html`<li><a href="#${operationId}">${method} ${path}</a>`,
  );
  return html`<h2 id="${name}">${description}</h2>
    <p><b>令牌的要求 / What the token must be</b></p>
    <ul>${tokenRules?.map((rule) => html`<li>${withCode(rule)}`)}</ul>
    <p><b>运行示例之前 / Before you run the examples</b></p>
    <pre>${setup}</pre>
    <p>经过代理时，<code>API</code> 是本页地址去掉 <code>/docs</code>。 /
      Behind a proxy, <code>API</code> is this page's address without <code>/docs</code>.</p>
    <ul>${links}</ul>
    ${routes.map(routeSection)}`;
}

/** The reference page, rendered from the OpenAPI document. `documentLink` is where that is, from the page. */
export function referencePage(
  document: OpenApiDocument,
  documentLink: string,
  setupOf: (family: Family) => string,
): string {
  const { info, tags } = document;
  const { Failure, ...schemas } = document.components.schemas;
  const envelope = { properties: { ...Failure?.properties, data: { ...Failure?.properties?.data, type: 'any' } } };
  const types = Object.entries(schemas).map(
    ([name, schema]) => html`<div id="${name}">${fieldTable(name, schema)}</div>`,
  );
  const errors = table(
    'code, HTTP, msg',
    Object.values(API_ERRORS).map(({ code, status, msg }) => [code, status, msg]),
  );
  return String(html`<!doctype html>
    <html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${info.title} HTTP API</title><style>${raw(STYLE)}</style>
    <main>
      <h1>${info.title} HTTP API ${info.version}</h1>
      <p>${info.description}</p>
      <nav>
        ${tags.map(({ name, description }) => html`<a href="#${name}">${description}</a> · `)}
        <a href="#errors">错误码 / Error codes</a> · <a href="${documentLink}">openapi.json</a>
      </nav>
      <p>每个请求都带 <code>Authorization: Bearer &lt;token&gt;</code>，令牌由你的应用在登录时签发。</p>
      <p>Every request has <code>Authorization: Bearer &lt;token&gt;</code>, with a token that your application issues at sign-in.</p>
      <p>示例中的 <code>OPAQUE</code> 代表之前某个应答给出的值。 / <code>OPAQUE</code> stands for a value that an earlier answer gave.</p>
      ${fieldTable('每个应答 / Every answer', envelope)}
      ${tags.map((tag) => familySection(document, tag, setupOf(tag.name)))}
      <h2>类型 / Types</h2>${types}
      <h2 id="errors">错误码 / Error codes</h2>${errors}
    </main></html>`);
}
