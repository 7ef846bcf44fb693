import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from '../support/run.js';

/** The kinds of host, each a script in `hosts/`. */
export type HostApp = 'fixed' | 'plain' | 'react' | 'vue';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  'connect-src http://127.0.0.1:*',
  "require-trusted-types-for 'script'",
].join('; ');

// The header is sticky, and a record's button fills its page, so that a stray click cannot miss it.
const STYLE = `
  :root { color-scheme: light dark; font-family: system-ui, "Noto Sans CJK SC", sans-serif; }
  body { max-width: 820px; margin: 0 auto; padding: 0 12px 12px; }
  header { position: sticky; top: 0; z-index: 2; background: Canvas; }
  header { display: flex; align-items: center; justify-content: space-between; height: 60px; }
  h1 { font-size: 16px; }
  article button { width: 100%; height: 80vh; }`;

const RECORD = '<article><h1>Refund</h1><button>Pay out</button></article>';

function page({ pathname, searchParams: query }: URL): string {
  const tag = query.get('panel');
  const content = pathname.startsWith('/refunds/') ? RECORD : tag ? `<${tag}></${tag}>` : '';
  return `<!doctype html><html lang="${query.get('lang') ?? 'en'}" dir="${query.get('dir') ?? 'ltr'}">
    <meta charset="utf-8"><title>Host</title>
    <meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/host.css">
    <script type="module" src="/hosts/${query.get('app') ?? 'plain'}.js"></script>
    <header><h1>Host</h1><belfry-bell></belfry-bell></header><main>${content}</main></html>`;
}

async function bundleHost(pathname: string): Promise<string> {
  const entryPoints = [join(ROOT, 'test/browser', pathname)];
  const options = { bundle: true, format: 'esm', minify: true, write: false } as const;
  const { outputFiles } = await build({ ...options, entryPoints, external: ['/inbox.min.js'] });
  return outputFiles[0]?.text ?? '';
}

const bundles = new Map<string, Promise<string>>();

async function fileAt(url: URL): Promise<[type: string, body: string]> {
  if (url.pathname === '/host.css') return ['text/css', STYLE];
  if (url.pathname === '/inbox.min.js') return ['text/javascript', await readFile(`${ROOT}/dist/inbox.min.js`, 'utf8')];
  if (!url.pathname.startsWith('/hosts/')) return ['text/html', page(url)];
  const bundle = bundles.get(url.pathname) ?? bundleHost(url.pathname);
  bundles.set(url.pathname, bundle);
  return ['text/javascript', await bundle];
}

/** A site that loads the inbox's single file under a strict Content-Security-Policy. `examples` have no policy. */
export async function startHostSite(): Promise<{ url: string; examples: Map<string, string> }> {
  const examples = new Map<string, string>();
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? '', 'http://host');
    const example = examples.get(url.pathname);
    if (example) return void response.writeHead(200, { 'content-type': 'text/html' }).end(example);
    const [type, body] = await fileAt(url);
    response.writeHead(200, { 'content-type': type, 'content-security-policy': POLICY }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, examples };
}
