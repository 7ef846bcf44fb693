import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { listen } from '../../shared/runtime/listen.js';

/** A new signing key: its public half, and a function that signs a new token for account 7. */
export async function keyPair(kid: string | undefined, alg: string) {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  const sign = (claims = {}) =>
    new SignJWT({ sub: '7', iss: 'host', aud: 'office', jti: randomUUID(), ...claims })
      .setProtectedHeader({ alg, kid })
      .setExpirationTime('1h')
      .sign(privateKey);
  return { jwk: { ...(await exportJWK(publicKey)), kid }, sign };
}

type Reply = [status: number, body: unknown];

/** A host application with a key set at /keys, and at /me a route that says who holds a token. A status of 0 is silence. */
export async function startHost() {
  const server = createServer(({ url, headers }, response) => {
    const token = headers.authorization?.replace('Bearer ', '');
    host.asked.push(url === '/me' ? token : url);
    const [status, body] = url === '/keys' ? host.keySet : (host.holders.get(token) ?? [401, 'who?']);
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    if (status) response.writeHead(status, { location: '/moved' }).end(text);
  });
  const host = {
    origin: `http://127.0.0.1:${await listen(server, 'PORT', 0, '127.0.0.1')}`,
    keySet: [500, 'down'] as Reply,
    holders: new Map<string, Reply>(),
    /** The token of each call to /me, and the path of any other call. */
    asked: [],
    stop: () => server.close().closeAllConnections(),
  };
  return host;
}
