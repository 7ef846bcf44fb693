import type { Messages } from '../messages.js';
import type { QueryInput } from '../query.js';
import type { Inbox } from '../store/types.js';

/** What a template may set on every element. */
export interface CommonProperties {
  inbox?: Inbox;
  locale?: string;
  theme?: 'light' | 'dark' | 'auto';
  messages?: Partial<Messages>;
}

/** What a template may set on `<belfry-bell>`. */
export interface BellProperties extends CommonProperties {
  flat?: boolean;
  centerUrl?: string;
  'center-url'?: string;
}

/** What a template may set on `<belfry-center>` and `<belfry-list>`. */
export interface PageProperties extends CommonProperties {
  flat?: boolean;
  query?: QueryInput;
}
