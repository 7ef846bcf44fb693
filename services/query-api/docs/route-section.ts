import { html } from 'hono/html';
import type { Operation, Parameter } from './document.js';
import { fieldTable, type Html, table, typeOf } from './tables.js';

/** An operation, and where it is served. */
export interface Route extends Operation {
  method: string;
  path: string;
}

function parametersIn(place: string, { parameters = [] }: Operation): Parameter[] {
  return parameters.filter((parameter) => parameter.in === place);
}

function parameterTable(caption: string, parameters: Parameter[]): Html {
  return table(
    caption,
    parameters.map(({ name, schema }) => [name, typeOf(schema), schema.description]),
  );
}

/** A command that makes the request, from the examples of its parameters and its body. */
function curlCommand(route: Route): string {
  const path = parametersIn('path', route).reduce(
    (filled, { name, schema }) => filled.replace(`{${name}}`, String(schema.example)),
    route.path,
  );
  const query = parametersIn('query', route)
    .filter(({ schema }) => schema.example !== undefined)
    .map(({ name, schema }) => `${name}=${schema.example}`)
    .join('&');
  const body = route.requestBody?.content['application/json'].example;
  const lines = [`curl -X ${route.method} "$API${path}${query && `?${query}`}"`, '-H "Authorization: Bearer $TOKEN"'];
  if (body) lines.push(`-H 'Content-Type: application/json' -d '${JSON.stringify(body)}'`);
  return lines.join(' \\\n  ');
}

/** One route's part of the page: what it takes, what it gives, and an example of both. */
export function routeSection(route: Route): Html {
  const { requestBody } = route;
  const bodyCaption = requestBody?.required ? 'JSON 请求体 / JSON body' : 'JSON 请求体，可省略 / JSON body, optional';
  const answer = route.responses[200].content['application/json'];
  const data = answer.schema.properties?.data ?? {};
  const dataCaption = "应答的 data / The answer's data";
  return html`<section id="${route.operationId}">
    <h3>${route.method} ${route.path}</h3>
    <p>${route.summary}</p>
    ${parameterTable('路径参数 / Path parameters', parametersIn('path', route))}
    ${parameterTable('查询参数 / Query parameters', parametersIn('query', route))}
    ${fieldTable(bodyCaption, requestBody?.content['application/json'].schema)}
    ${data.properties ? fieldTable(dataCaption, data) : html`<p><b>${dataCaption}</b>: ${typeOf(data)}</p>`}
    <h4>请求示例 / Example request</h4><pre>${curlCommand(route)}</pre>
    <h4>应答示例 / Example answer</h4><pre>${JSON.stringify(answer.example, null, 2)}</pre>
  </section>`;
}
