import { Settings } from '../../shared/runtime/settings.js';

/** The settings of an operator's command. */
export function operatorSettings(): Settings {
  return new Settings();
}
