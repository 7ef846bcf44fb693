import { html, raw } from 'hono/html';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import type { OpenApiDocument } from './openapi.js';

type Html = ReturnType<typeof html>;

/** The parts of a JSON Schema that the page shows. */
interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  description?: string;
}

type Content = { content: Record<string, { schema: Schema }> };

/** The parts of an operation that the page shows. */
interface Operation {
  operationId: string;
  summary: string;
  tags: string[];
  parameters?: { name: string; in: string; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
  body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
  h2 { margin-top: 3rem } h3 { margin: 2rem 0 0; font: 600 1rem ui-monospace, monospace; overflow-wrap: anywhere }
  table { width: 100%; margin: .75rem 0; border-collapse: collapse; table-layout: fixed }
  caption { text-align: left; font-weight: 600 } :is(th, td):not(:last-child) { width: 22% }
  th, td { padding: .3rem .75rem .3rem 0; border-top: 1px solid #8884; text-align: left; vertical-align: top }
  th { font: .9rem/1.6 ui-monospace, monospace; overflow-wrap: anywhere } p { margin: .25rem 0 }`;

/** The page loads nothing and runs nothing. */
export const DOCS_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
};

function typeOf(schema: Schema): Html | string {
  const name = schema.$ref?.split('/').pop();
  if (name) return html`<a href="#${name}">${name}</a>`;
  if (schema.items) return html`[${typeOf(schema.items)}]`;
  return (schema.enum ?? [schema.type].flat()).join(' | ') + (schema.format ? ` (${schema.format})` : '');
}

function table(
  caption: string,
  rows: [name: string | number, kind: Html | string | number, text?: string][],
): Html | '' {
  const cells = rows.map(([name, kind, text]) => html`<tr><th scope="row">${name}<td>${kind}<td>${text}`);
  return rows.length > 0 ? html`<table><caption>${caption}</caption>${cells}</table>` : '';
}

function fields(caption: string, properties: Record<string, Schema> = {}): Html | '' {
  return table(
    caption,
    Object.entries(properties).map(([name, schema]) => [name, typeOf(schema), schema.description]),
  );
}

function operationSection(method: string, path: string, operation: Operation): Html {
  const propertiesOf = (message?: Content): Schema['properties'] =>
    message?.content['application/json']?.schema.properties;
  const data = propertiesOf(operation.responses[200])?.data ?? {};
  const parameters = Object.fromEntries(operation.parameters?.map(({ name, schema }) => [name, schema]) ?? []);
  return html`<h3 id="${operation.operationId}">${method.toUpperCase()} ${path}</h3>
    <p>${operation.summary}</p>
    ${fields('参数 / Parameters', parameters)}
    ${fields('JSON 请求体，可省略 / JSON body, optional', propertiesOf(operation.requestBody))}
    ${data.properties ? fields('data', data.properties) : html`<p><b>data</b>: ${typeOf(data)}</p>`}`;
}

/** The reference page, rendered from the OpenAPI document. */
export function docsPage({ info, tags = [], paths = {}, components }: OpenApiDocument): string {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods as Record<string, Operation>).map(([method, operation]) => ({ method, path, operation })),
  );
  const families = tags.map(({ name, description }) => {
    const own = operations.filter(({ operation }) => operation.tags.includes(name));
    return html`<h2>${description}</h2>${own.map((one) => operationSection(one.method, one.path, one.operation))}`;
  });
  const { Failure, ...schemas } = (components?.schemas ?? {}) as Record<string, Schema>;
  const types = Object.entries(schemas).map(
    ([name, schema]) => html`<div id="${name}">${fields(name, schema.properties)}</div>`,
  );
  const errors = table(
    'code, HTTP, msg',
    Object.values(API_ERRORS).map(({ code, status, msg }) => [code, status, msg]),
  );
  return String(html`<!doctype html>
    <html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${info.title} HTTP API</title><style>${raw(STYLE)}</style>
    <main><h1>${info.title} HTTP API ${info.version}</h1>
    <p>${info.description}</p>
    <p><code>Authorization: Bearer &lt;token&gt;</code> · <a href="openapi.json">openapi.json</a></p>
    ${fields('每个应答 / Every answer', { ...Failure?.properties, data: { ...Failure?.properties?.data, type: 'any' } })}
    ${families}<h2>类型 / Types</h2>${types}<h2>错误码 / Error codes</h2>${errors}</main></html>`);
}
