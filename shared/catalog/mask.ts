import { mayHoldEscape, spellOut } from './masking/escapes.js';
import { maskLabelled, mayHoldLabel } from './masking/labels.js';
import { maskShapes, mayHoldShape } from './masking/shapes.js';

/** A quick test that is true of any text in which a secret may begin, and of little else. */
export function mayHoldSecret(text: string): boolean {
  return mayHoldShape(text) || mayHoldLabel(text) || mayHoldEscape(text);
}

function maskAsWritten(text: string): string {
  const shapesMasked = mayHoldShape(text) ? maskShapes(text) : text;
  return mayHoldLabel(shapesMasked) ? maskLabelled(shapesMasked) : shapesMasked;
}

/** The text with `***` for each password, token, secret, URL, media id and identity number. It takes linear time. */
export function mask(text: string): string {
  const masked = maskAsWritten(text);
  if (!mayHoldEscape(masked)) return masked;
  // Escapes stay as typed, unless they hide a secret.
  const plain = spellOut(masked);
  const plainMasked = maskAsWritten(plain);
  return plainMasked === plain ? masked : plainMasked;
}
