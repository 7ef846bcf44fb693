import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { freePort, LOOPBACK } from '../../../dist/shared/local-servers/ports.js';
import { Settings } from '../../../dist/shared/runtime/settings.js';
import { signToken } from '../../../dist/shared/runtime/token.js';
import { runProgram, startBelfry, startNode } from '../lab/processes.js';
import { findTool } from '../lab/programs.js';
import { accountsOf, MAIN_TENANT } from './seed.js';

const BASE = '/api/admin/notifications';
const MOST_TOKENS = 10_000;

const tokens = new Map();
const beside = (file) => fileURLToPath(new URL(file, import.meta.url));

/** The setting that query-api checks tokens with. */
export const SECRET = { ADMIN_JWT_SECRET: randomBytes(32).toString('hex') };

/** wrk's connections, unless a scenario says otherwise. */
export const CONNECTIONS = 64;

/** Where each token has `MAIN_TENANT`. Only a query-api with this setting reads it. */
export const TENANT_CLAIM = { ADMIN_TENANT_CLAIM: 'org' };

const SIGNING = new Settings({ ...SECRET, ...TENANT_CLAIM });

/** A token that query-api accepts under `SECRET`. */
export async function tokenOf(account) {
  if (!tokens.has(account))
    tokens.set(account, await signToken(SIGNING, 'admin', account, { ttlSeconds: 86_400, tenant: MAIN_TENANT }));
  return tokens.get(account);
}

/** The accounts that send requests. */
export function callers({ size }) {
  return Array.from({ length: Math.min(accountsOf(size), MOST_TOKENS) }, (_, n) => String(n + 1));
}

/** The same request from every caller. */
export const fromEveryone = (lab, path) => callers(lab).map((account) => ({ account, path }));

/** A server of the routes. A request is an `account`, a `path` below the family's, and perhaps a `method` and a `token`. */
function clientOf(lab, url, base) {
  return {
    /** Sends one request, perhaps with a JSON `body`, and returns its `data`. */
    async call({ account, path, method, token, body }) {
      const headers = { authorization: `Bearer ${token ?? (await tokenOf(account))}` };
      const response = await fetch(url + base + path, { method, headers, body: JSON.stringify(body) });
      assert.equal(response.status, 200, `${path} answered ${response.status}`);
      return (await response.json()).data;
    },

    /** Has wrk send the requests round and round, and checks that none failed. */
    async load(requests, { seconds = lab.size.seconds, connections = CONNECTIONS } = {}) {
      const lines = [];
      for (const { account, path, method = 'GET', token } of requests)
        lines.push(`${method} ${base}${path} ${token ?? (await tokenOf(account))}`);
      const file = join(await lab.scratch(), 'requests');
      await writeFile(file, lines.join('\n'));
      const args = [
        '-t1',
        `-c${connections}`,
        `-d${seconds}s`,
        '--timeout=30s',
        '-s',
        beside('requests.lua'),
        url,
        '--',
        file,
      ];
      const result = JSON.parse((await runProgram(await findTool('wrk'), args)).match(/^\{.*/m)[0]);
      assert.ok(result.requests > 0 && result.failed === 0, `${result.failed} of ${result.requests} requests failed`);
      return { ...result, rate: result.requests / result.seconds };
    },
  };
}

/** The shipped query-api. `settings` say how it checks tokens. */
export async function startApi(lab, database, settings = SECRET) {
  const { url, nats, services } = await startBelfry(lab, database, ['query-api'], settings);
  return { ...clientOf(lab, url, BASE), url, database, nats, process: services['query-api'] };
}

/** Starts one of the servers beside this file, and gives its URL. */
async function startPeer(lab, file, settings) {
  const env = { ...settings, HOST: LOOPBACK, PORT: await freePort() };
  await (await startNode(lab, [beside(file)], env)).waitFor(/^ready$/m);
  return `http://${LOOPBACK}:${env.PORT}`;
}

/** The plain version of the routes, and the constant that the same server answers with no middleware. */
export async function startBaseline(lab, database) {
  const url = await startPeer(lab, 'baseline.js', { ...SECRET, DATABASE_URL: database.url });
  return { baseline: { ...clientOf(lab, url, BASE), database }, ceiling: clientOf(lab, url, '/constant') };
}

/** A server that only checks each token's signature. */
export async function startSignatureCheck(lab, settings) {
  return clientOf(lab, await startPeer(lab, 'signature-check.js', settings), BASE);
}
