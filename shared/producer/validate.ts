import type { Catalog } from '../catalog/catalog.js';
import { isDirectoryType, readSnapshot } from '../catalog/directory.js';
import { createRenderer } from '../catalog/render.js';
import { LOCALES } from '../contract/constants.js';
import { checkEventSize, type Envelope, formatEvent, readEnvelope } from '../contract/envelope.js';
import { encodeEvent } from './encode.js';

/** Reads an encoded event's envelope as the writer will, or throws an `InvalidEventError`. */
export function readEncoded(message: string): Envelope {
  checkEventSize(Buffer.byteLength(message));
  return readEnvelope(JSON.parse(message));
}

/** Makes the function that puts an event through the writer's own checks, in both languages. */
export function createValidator(catalog: Catalog): (event: unknown) => void {
  const renderers = LOCALES.map((locale) => createRenderer(catalog, { locale, timeZone: 'UTC' }));
  return (event) => {
    const { type, data } = readEncoded(formatEvent(encodeEvent(event)));
    for (const read of isDirectoryType(type) ? [readSnapshot] : renderers) read(type, data);
  };
}
