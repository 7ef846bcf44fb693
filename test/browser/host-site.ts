import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { ROOT } from '../support/run.js';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  'connect-src http://127.0.0.1:*',
  "require-trusted-types-for 'script'",
].join('; ');

const STYLE = `
  :root { color-scheme: light dark; font-family: system-ui, "Noto Sans CJK SC", sans-serif; }
  body { max-width: 820px; margin: 0 auto; padding: 0 12px 12px; }
  header { display: flex; align-items: center; justify-content: space-between; height: 60px; }
  h1 { font-size: 16px; }`;

const SCRIPT = `
  import { createInbox } from '/inbox.min.js';
  host.inbox = createInbox({
    baseUrl: host.apiUrl,
    family: host.family,
    getToken({ renew }) {
      if (renew) [host.token, host.renewals] = [host.renewedToken ?? host.token, host.renewals + 1];
      return host.token;
    },
    routes: { refund_detail: ({ target_id }) => '/refunds/' + target_id },
    async navigate(route) {
      if (host.brokenRouter) throw new Error('The router is broken.');
      host.visited.push(route);
    },
  });
  for (const element of document.querySelectorAll('belfry-bell, main > *')) element.inbox = host.inbox;`;

function page(query: URLSearchParams): string {
  const tag = query.get('panel');
  return `<!doctype html><html lang="${query.get('lang')}"><meta charset="utf-8"><title>Host</title>
    <meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/host.css">
    <script type="module" src="/host.js"></script>
    <header><h1>Host</h1><belfry-bell></belfry-bell></header><main>${tag ? `<${tag}></${tag}>` : ''}</main></html>`;
}

/** A plain site that loads the inbox's single file under a strict Content-Security-Policy. */
export async function startHostSite(): Promise<{ url: string; stop(): void }> {
  const files: Record<string, [type: string, body: string]> = {
    '/inbox.min.js': ['text/javascript', await readFile(join(ROOT, 'dist/inbox.min.js'), 'utf8')],
    '/host.js': ['text/javascript', SCRIPT],
    '/host.css': ['text/css', STYLE],
  };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://host');
    const [type, body] = files[pathname] ?? ['text/html', page(searchParams)];
    response.writeHead(200, { 'content-type': type, 'content-security-policy': POLICY }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
