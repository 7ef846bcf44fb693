import { z } from 'zod';
import { integer, list, type Setting, text } from './setting.js';

const natsUrls = text
  .transform((urls) => list(urls).map((url) => (url.includes('://') ? url : `nats://${url}`)))
  .pipe(
    z.array(z.url({ protocol: /^(nats|tls)$/, hostname: /./, error: 'must be URLs like nats://host:4222' })).min(1),
  );

/** How to reach NATS. */
export const NATS_SETTINGS = {
  NATS_URL: { schema: natsUrls, about: 'NATS servers, separated by commas. A URL may hold `user:password@`.' },
  NATS_USER: { schema: text, about: 'The NATS user.' },
  NATS_PASSWORD: { schema: text, about: "That user's password." },
  NATS_TOKEN: { schema: text, about: 'A NATS token, instead of a user.' },
  NATS_CREDS: { schema: text, about: 'The path of a NATS credentials file, instead of a user.' },
  NATS_TLS_CA: { schema: text, about: 'The path of the CA certificate to trust. It, or a `tls://` URL, requires TLS.' },
  NATS_TLS_CERT: { schema: text, about: 'The path of a client certificate, for mutual TLS.' },
  NATS_TLS_KEY: { schema: text, about: "The path of that certificate's key." },
  NATS_JETSTREAM_DOMAIN: {
    schema: text.regex(/^[^\s.*>]+$/, 'must be one word, without ".", "*" or ">"'),
    about: "The JetStream domain that holds the stream, if it is not the connected server's, as behind a leaf node.",
  },
  STREAM_REPLICAS: { schema: integer(1, 5), default: '1', about: 'Replicas of the stream, whenever it is created.' },
} as const satisfies Record<string, Setting>;
