import { UsageError } from '../../contract/errors.js';
import type { Database } from './database.js';
import { DatabaseUnavailableError, MissingGrantError } from './errors.js';

// A refused login, a database that does not exist, missing privileges, or a certificate that is not trusted.
const MISCONFIGURED = /^(28|3D|42501)|CERT|SIGNATURE/;
const UNKNOWN_AUTHORITY = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/;
const HOST_IS_IP_ADDRESS = /(@|\/\/)(\d+(\.\d+){3}|\[[\da-f:]+\])[:/]/i;

/** What to do about a certificate that the driver refuses, where it is stricter than psql. */
function certificateAdvice(code: string, url: string): string | undefined {
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID' && HOST_IS_IP_ADDRESS.test(url)) {
    return (
      'The driver cannot verify a server that is addressed by IP: use a host name that is in its certificate, ' +
      'or check only the CA with sslmode=verify-ca&uselibpqcompat=true.'
    );
  }
  if (!UNKNOWN_AUTHORITY.test(code)) return undefined;
  const trustIt = 'For a private CA, add sslrootcert=PATH to the URL.';
  if (!url.includes('sslmode=require')) return trustIt;
  return `${trustIt} Unlike in psql, sslmode=require checks the certificate, unless you add uselibpqcompat=true.`;
}

/** Turns a failure that waiting will not fix into a `UsageError` that names the database's setting. */
export function blameSetting(database: Database, error: unknown): unknown {
  if (!(error instanceof DatabaseUnavailableError)) return error;
  const { code = '', message, syscall } = error.cause as NodeJS.ErrnoException;
  // The driver opens the URL's certificate files itself.
  const isMisconfigured = MISCONFIGURED.test(code) || syscall === 'open' || /does not support SSL/.test(message);
  if (!isMisconfigured) return error;
  const reason = error instanceof MissingGrantError ? `its login is missing a grant (${message})` : message;
  const advice = certificateAdvice(code, database.connectionOptions.connectionString ?? '');
  return new UsageError(`${database.setting} does not work: ${reason}.${advice ? ` ${advice}` : ''}`);
}
