import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { call, useApi } from './inbox.js';

const api = useApi();
const read = (path) => fetch(api.stack.apiUrl + path);
const readDocument = async () => (await read('/openapi.json')).json();

function* publicFields(node) {
  if (typeof node !== 'object' || node === null) return;
  yield* Object.entries(node.properties ?? {});
  if (node.in) yield [node.name, node];
  for (const child of Object.values(node)) yield* publicFields(child);
}

function operationsOf({ paths }) {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}

test('the OpenAPI document is valid, and describes every field in both languages', async () => {
  const document = await readDocument();
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  expect(document.openapi).toBe('3.1.0');
  const fields = [...publicFields(document)];
  expect(fields.length).toBeGreaterThan(80);
  for (const [name, field] of fields) expect(field.description, name).toMatch(/\p{Script=Han}.* \/ \w/u);
  expect(fields.map(([name]) => name)).not.toContain('recipient_id');
  const { parameters } = document.paths['/api/admin/notifications'].get;
  expect(parameters.filter((parameter) => parameter.required)).toEqual([]);
  expect(JSON.stringify(parameters)).not.toContain('null');
  expect(parameters[0]).toMatchObject({ name: 'category', schema: { items: { enum: { length: 4 } } } });
});

test("each route's example request works, and both its real and its example answer fit the document", async () => {
  const document = await readDocument();
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  for (const { path, method, tags, parameters = [], requestBody, responses } of operationsOf(document)) {
    const user = await api.signIn(tags[0]);
    await user.receive({});
    let body = JSON.stringify(requestBody?.content['application/json'].example);
    if (body?.includes('OPAQUE')) body = body.replace('OPAQUE', (await user.put('/read-all')).data.undo);
    const required = parameters.filter((parameter) => parameter.in === 'query' && parameter.required);
    const query = new URLSearchParams(required.map(({ name, schema }) => [name, schema.example]));
    const answer = await call(`${api.stack.apiUrl}${path.replace('{id}', '42')}?${query}`, user.token, {
      method,
      body,
    });
    const { schema, example } = responses[200].content['application/json'];
    const fits = ajv.compile({ ...schema, components: document.components });
    expect([answer.code, fits(answer), fits(example)], `${method} ${path}`).toEqual([0, true, true]);
  }
});

test('the reference page has a way to a token, an example for every route, and loads nothing', async () => {
  const page = await (await read('/docs')).text();
  const sections = page.split('<section').slice(1);
  const operations = operationsOf(await readDocument());
  expect(sections).toHaveLength(operations.length);
  for (const { method, path, parameters = [] } of operations) {
    const section = sections.find((text) => text.includes(`<h3>${method} ${path}</h3>`));
    expect(section, path).toMatch(/curl -X .*Example answer/s);
    const captions = ['Path parameters', 'Query parameters'].map((caption) => section.includes(caption));
    expect(captions, path).toEqual(['path', 'query'].map((place) => parameters.some((one) => one.in === place)));
  }
  for (const name of ['belfry token', 'up_to_id', 'display_count', 'thread.key', '50303']) expect(page).toContain(name);
  expect(page).not.toMatch(/<script|<link|src=|href="http|undefined|\[object/);
});

test.each(['/docs', '/docs/'])('the link from %s leads to the document', async (path) => {
  const [, link] = (await (await read(path)).text()).match(/href="([^"]*openapi.json)"/);
  expect(new URL(link, api.stack.apiUrl + path).pathname).toBe('/openapi.json');
});
