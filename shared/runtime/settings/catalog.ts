import { LOCALES } from '../../contract/constants.js';
import { oneOf, type Setting, text } from './setting.js';

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

/** What notifications say. */
export const CATALOG_SETTINGS = {
  CATALOG: { schema: text, about: "The path of a team's catalog module." },
  LOCALE: { schema: oneOf(LOCALES), default: 'zh-CN', about: 'The language of notifications: `zh-CN` or `en`.' },
  TIME_ZONE: {
    schema: text.refine(isTimeZone, 'must be an IANA time zone like Asia/Shanghai'),
    default: 'Asia/Shanghai',
    about: "The zone of times in notifications, and of the janitor's schedule.",
  },
} as const satisfies Record<string, Setting>;
