import { hasLabel, maskLabelled } from './masking/labels.js';
import { maskShapes, SHAPE_HINT } from './masking/shapes.js';

/** A quick test that is true of any text in which a secret may begin, and of little else. */
export function mayHoldSecret(text: string): boolean {
  return SHAPE_HINT.test(text) || hasLabel(text);
}

/** The text with `***` for each password, token, secret, URL, media id and identity number. It takes linear time. */
export function mask(text: string): string {
  return maskLabelled(SHAPE_HINT.test(text) ? maskShapes(text) : text);
}
