import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { newCertificate, startTlsPostgres } from '../deploy/secure-servers.js';
import { runCli, runCliProcess } from '../support/processes.js';
import { tempFolder } from '../support/run.js';

let postgres: Awaited<ReturnType<typeof startTlsPostgres>>;
let ca: string;
beforeAll(async () => {
  // It is right for the server's address, and does not name localhost, which the driver checks instead.
  const extensions = [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
  ];
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'database' }], {
    algorithm: 'sha256',
    extensions,
  });
  ca = join(tempFolder('tls'), 'ca.crt');
  writeFileSync(ca, cert);
  postgres = await startTlsPostgres({ cert, key, certFile: ca });
});
afterAll(() => postgres.server.kill());

const migrate = (query: string) => runCli(['migrate'], { env: { DATABASE_URL: `${postgres.server.url}?${query}` } });

test('verify-full on an IP address fails with advice that works', async () => {
  const { code, stderr } = await migrate(`sslmode=verify-full&sslrootcert=${ca}`);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/DATABASE_URL.*addressed by IP.*sslmode=verify-ca&uselibpqcompat=true/),
  ]);
  expect((await migrate(`sslmode=verify-ca&uselibpqcompat=true&sslrootcert=${ca}`)).code).toBe(0);
});

test('sslmode=require with a private CA fails with advice that works', async () => {
  const { code, stderr } = await migrate('sslmode=require');
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/DATABASE_URL.*sslrootcert.*unless you add uselibpqcompat=true/),
  ]);
  expect((await migrate('sslmode=require&uselibpqcompat=true')).code).toBe(0);
});

test("sslrootcert=system checks the certificate and the host's name against the authorities that Node trusts", async () => {
  const { code, stderr } = await migrate('sslrootcert=system');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/DATABASE_URL.*self.signed.*sslrootcert=PATH/)]);

  const migrateTrusting = (certFile: string, { url }) =>
    runCliProcess(['migrate'], { env: { DATABASE_URL: `${url}?sslrootcert=system`, NODE_EXTRA_CA_CERTS: certFile } });
  const misnamed = await migrateTrusting(ca, postgres.server);
  expect([misnamed.code, misnamed.stderr]).toEqual([1, expect.stringMatching(/DATABASE_URL.*addressed by IP/)]);

  const certificate = await newCertificate();
  const { server } = await startTlsPostgres(certificate);
  onTestFinished(() => server.kill());
  expect(await migrateTrusting(certificate.certFile, server)).toMatchObject({ code: 0, stderr: '' });
});
