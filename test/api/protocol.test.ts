import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { call, loggedLine, times, useApi } from './inbox.js';

const PAGE = 'https://app.example.com';
const api = useApi({ env: { CORS_ORIGINS: PAGE, LOCALE: 'en', KEEP_ALIVE_SECONDS: '620' } });
const service = () => api.stack.services['query-api'];

test('successes, errors and unknown paths share one envelope and its headers', async () => {
  const [user, customer] = await Promise.all([api.signIn(), api.signIn('customer')]);
  const cases = [
    [user.get(), 200, 0],
    ...['abc', '-1', '%00', '%E0%A4%A', '1%0A'].map((id) => [user.put(`/${id}/read`), 400, 40001]),
    [call(user.url), 401, 40101],
    [call(`${api.stack.apiUrl}/%zz`), 404, 40401],
    ...['/metrics', '/readyz'].map((path) => [call(api.stack.apiUrl + path), 404, 40401]),
    [user.get('/1', { method: 'DELETE' }), 404, 40401],
    [user.get('/read-all'), 404, 40401],
    ...['/unread-summary', '/1/target'].map((path) => [customer.get(path), 404, 40401]),
    [user.put('/read-all', { body: ' '.repeat(16_384) }), 200, 0],
    [user.put('/read-all', { body: ' '.repeat(16_385) }), 413, 41301],
    [user.put('/1/read', { body: ReadableStream.from(times(20, Buffer.alloc(1024))), duplex: 'half' }), 413, 41301],
    ...['{', '[]', 'null', '"text"', 'category=sync'].map((body) => [user.put('/read-all', { body }), 400, 40002]),
    [user.put('/read-all', { body: '\uFEFF{"recipient_id":"1"}\r\n' }), 200, 0],
    [user.put('/read-all', { body: ReadableStream.from([Buffer.from('{}')]), duplex: 'half' }), 200, 0],
    [user.put('/read-all', { headers: { 'content-type': 'application/json' } }), 200, 0],
    [user.put('/undo-read-all'), 400, 40001],
    [user.get('/'), 200, 0],
    [call(user.url, '', { method: 'OPTIONS' }), 404, 40401],
    [user.get('', { headers: { cookie: 'x'.repeat(20_000) } }), 400, 40003],
  ];
  for (const [request, status, code] of cases) {
    const { headers, ...answer } = await request;
    const data = code === 0 ? expect.anything() : null;
    expect(answer).toEqual({ status, code, msg: expect.any(String), data, timestamp: expect.stringMatching(/T.*Z$/) });
    expect(headers.get('cache-control')).toBe('no-store');
    expect(headers.get('x-request-id')).toMatch(/^[\da-f-]{36}$/);
  }
});

test.each(['not HTTP at all', 'GET /docs HTTP/1.1\r\nHost: a b', 'GET /docs HTTP/1.1\r\nX-Request-Id: a\0b'])(
  '%j gets the envelope too',
  async (head) => {
    const socket = connect(Number(new URL(api.stack.apiUrl).port), '127.0.0.1');
    socket.write(`${head}\r\nConnection: close\r\n\r\n`);
    expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*\{"code":40003,/s);
  },
);

test('HEAD answers as GET does, without a body', async () => {
  const response = await fetch(`${api.stack.apiUrl}/docs`, { method: 'HEAD' });
  expect([response.status, response.headers.get('cache-control')]).toEqual([200, 'no-store']);
});

test("the access log and the metrics hold no token, and none of the caller's or the notification's text", async () => {
  const user = await api.signIn();
  const [id] = await user.receive({ title: 'PRIVATE', body: 'PRIVATE' });
  await Promise.all(
    ['', '/PRIVATE', '?type=PRIVATE', '?page=PRIVATE', '/PRIVATE/target'].map((path) => user.get(path)),
  );
  const hostile = await user.get('', { headers: { 'x-request-id': 'PRIVATE"},{<b>' } });
  expect(hostile.headers.get('x-request-id')).toMatch(/^[\da-f-]{36}$/);
  const { headers } = await user.put(`/${id}/read`, { headers: { 'x-request-id': 'Root=1-a.b:c' } });
  expect(headers.get('x-request-id')).toBe('Root=1-a.b:c');
  const route = '/api/admin/notifications/{id}/read';
  const line = await loggedLine(service(), headers);
  expect(line).toMatchObject({ route, method: 'PUT', status: 200, recipient_id: user.id, notification_id: id });
  const metrics = await (await fetch(`${service().opsUrl}/metrics`)).text();
  expect(metrics).toContain(`belfry_http_request_duration_seconds_count{route="${route}",method="PUT",status="200"} 1`);
  for (const secret of ['PRIVATE', user.token]) expect(service().output() + metrics).not.toContain(secret);
  expect(await api.stack.database.query('SELECT FROM tb_audit_event')).toEqual([]);
});

test('only a listed origin may read answers, errors included', async () => {
  const user = await api.signIn();
  for (const [origin, allowed] of [
    [PAGE, PAGE],
    [`${PAGE}.example.org`, null],
    ['null', null],
  ]) {
    const asking = {
      origin,
      'access-control-request-method': 'PUT',
      'access-control-request-headers': 'authorization,content-type',
    };
    const preflight = await fetch(`${user.url}/read-all`, { method: 'OPTIONS', headers: asking });
    const answers = [
      preflight,
      await user.get('', { headers: { origin } }),
      await call(user.url, '', { headers: { origin } }),
      await user.get('/unread-count', { headers: { origin } }),
    ];
    expect(answers.map((answer) => answer.status)).toEqual([204, 200, 401, 200]);
    expect(answers.map(({ headers }) => headers.get('access-control-allow-origin'))).toEqual(times(4, allowed));
    for (const { headers } of answers) expect(headers.get('vary')).toContain('Origin');
    expect(preflight.headers.get('access-control-allow-headers')).toBe('authorization,content-type');
    expect(preflight.headers.get('access-control-allow-methods')).toBe('GET,PUT');
  }
});

test('an idle connection is kept for KEEP_ALIVE_SECONDS', async () => {
  const response = await call(`${api.stack.apiUrl}/openapi.json`);
  expect(response.headers.get('keep-alive')).toBe('timeout=620');
});
