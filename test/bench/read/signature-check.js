// Bare Hono that checks each token's signature with node:crypto and answers a constant: the ceiling for new tokens.
import { createHmac, createPublicKey, timingSafeEqual, verify } from 'node:crypto';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';

const { ADMIN_JWT_SECRET, ADMIN_JWKS_URL, HOST, PORT } = process.env;
const keySet = ADMIN_JWKS_URL && (await (await fetch(ADMIN_JWKS_URL)).json());
const publicKey = keySet && createPublicKey({ key: keySet.keys[0], format: 'jwk' });

function isSigned(signed, signature) {
  if (publicKey) return verify('sha256', signed, publicKey, signature);
  return timingSafeEqual(createHmac('sha256', ADMIN_JWT_SECRET).update(signed).digest(), signature);
}

const app = new Hono().get('*', (c) => {
  const [header, payload, signature] = c.req.header('authorization').slice('Bearer '.length).split('.');
  if (!isSigned(Buffer.from(`${header}.${payload}`), Buffer.from(signature, 'base64url'))) return c.body(null, 401);
  const { sub } = JSON.parse(Buffer.from(payload, 'base64url'));
  return c.json({ code: 0, msg: sub, data: { count: 7, display_count: '7' } });
});

serve({ fetch: app.fetch, hostname: HOST, port: Number(PORT) }, () => console.error('ready'));
