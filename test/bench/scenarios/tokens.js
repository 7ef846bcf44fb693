import assert from 'node:assert/strict';
import { figure } from '../lab/report.js';
import { peakMegabytes } from '../lab/usage.js';
import { CONNECTIONS, callers, startSignatureCheck } from '../read/api.js';
import { compare, seededDatabase, startVersions } from '../read/compare.js';
import { sharedSecretTokens, startProvider } from '../read/tokens.js';
import { COUNT } from '../read/truth.js';

/** More than any contender checks. */
const TOKENS_PER_SECOND = 40_000;

/** Polls with the tokens in turn. Each run of a server goes on where its last one stopped; `sent` says where that is. */
function pollInTurn(lab, tokens) {
  const accounts = callers(lab);
  const sent = new Map();

  async function checkAnswer(server, n) {
    const data = await server.call({ path: COUNT.path, token: tokens[n] });
    if (server.database) await COUNT.check(server.database, accounts[n % accounts.length], data);
  }

  async function measure(server, { seconds = lab.size.seconds } = {}) {
    const first = sent.get(server) ?? 0;
    const requests = Array.from({ length: TOKENS_PER_SECOND * seconds }, (_, n) => ({
      path: COUNT.path,
      token: tokens[(first + n) % tokens.length],
    }));
    const result = await server.load(requests, { seconds });
    assert.ok(result.requests < requests.length, 'A run went round its tokens.');
    // When wrk stops, each connection has a request that it does not count; and it skips the first of the file.
    sent.set(server, first + result.requests + CONNECTIONS + 1);
    await checkAnswer(server, first % tokens.length);
    return result;
  }
  return { measure, sent };
}

const describe = (tokens) => `${figure(tokens.length)} tokens of ${figure(tokens.at(-1).length)} bytes.`;

/** Many users who stay signed in, with the tokens of an identity provider. */
export async function providerTokens(lab, table) {
  const { settings, tokens } = await startProvider(lab);
  const servers = await startVersions(lab, seededDatabase, settings);
  const { measure, sent } = pollInTurn(lab, tokens);
  for (const server of Object.values(servers)) {
    do await measure(server, { seconds: 5 });
    while (sent.get(server) < tokens.length);
  }
  await compare(lab, table, servers, measure, { previous: 1.7 });
  table.row("Belfry's peak memory", [peakMegabytes(servers.Belfry.process)], 'MB', { atMost: 200 });
  table.note(`${describe(tokens)} Each server has seen them all before it is measured.`);
}

async function compareOnNewTokens(lab, table, { settings, tokens }) {
  const servers = await startVersions(lab, seededDatabase, settings);
  if (lab.options.peers) servers['bare Hono with the check'] = await startSignatureCheck(lab, settings);
  const { measure, sent } = pollInTurn(lab, tokens);
  await compare(lab, table, servers, measure, { previous: 1.2 });
  for (const server of Object.values(servers).filter(({ database }) => database)) {
    assert.ok(sent.get(server) <= tokens.length, 'The new tokens ran out: lower --seconds or --runs.');
  }
  table.note(describe(tokens));
}

/** A signature is checked at every request, with a shared secret. */
export function newTokens(lab, table) {
  const seconds = (lab.options.runs + 1) * lab.size.seconds + 1;
  return compareOnNewTokens(lab, table, sharedSecretTokens(lab, TOKENS_PER_SECOND * seconds));
}

/** A signature is checked at every request, with a provider's public key. */
export async function newProviderTokens(lab, table) {
  await compareOnNewTokens(lab, table, await startProvider(lab));
}
