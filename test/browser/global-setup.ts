import { findChromium } from '../../shared/local-servers/chromium.js';

/** Downloads Chromium if the machine has none, which each worker would otherwise do for itself. */
export default async function setup(): Promise<void> {
  await findChromium();
}
