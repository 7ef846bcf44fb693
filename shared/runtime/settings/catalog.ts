import { z } from 'zod';
import { DEFAULT_LOCALE_AND_ZONE, toLocale, toTimeZone } from '../../catalog/locale.js';
import { type Setting, text } from './setting.js';

/** A name that `read` knows, in the spelling that it gives. */
function knownName(read: (name: string) => string | null, rule: string): z.ZodType<string, string> {
  return text.transform(read).pipe(z.string(rule));
}

/** What notifications say. */
export const CATALOG_SETTINGS = {
  CATALOG: { schema: text, about: "The path of a team's catalog module." },
  LOCALE: {
    schema: knownName(toLocale, 'must be a language tag like en or zh-CN'),
    default: DEFAULT_LOCALE_AND_ZONE.locale,
    about: 'The language of labels, and of notifications for people who have none in the directory: any BCP 47 tag.',
  },
  TIME_ZONE: {
    schema: knownName(toTimeZone, 'must be an IANA time zone like Asia/Shanghai'),
    default: DEFAULT_LOCALE_AND_ZONE.timeZone,
    about:
      "The zone of times in notifications for people who have none in the directory, and of the janitor's schedule.",
  },
} as const satisfies Record<string, Setting>;
