// All that a front end has to write in order to have an inbox.
import { createInbox, type Inbox, type Target } from 'belfry/inbox';
import { PEOPLE, type Person, RECORD_TYPES } from '../cast.js';
import { call } from './api.js';

const recordPage = ({ target_type, target_id }: Target): string => `/records/${target_type}/${target_id}`;

/** Signs in as a person, and returns the store to give to the components. */
export function signIn(apiUrl: string, person: Person, navigate: (route: string) => void): Inbox {
  let token: string | undefined;
  return createInbox({
    baseUrl: apiUrl,
    family: PEOPLE[person].family,
    async getToken({ renew }) {
      if (renew || !token) ({ token } = await call<{ token: string }>('POST', `/people/${person}/token`));
      return token;
    },
    // A target of any other type shows its text and leads nowhere.
    routes: Object.fromEntries(RECORD_TYPES.map((type) => [type, recordPage])),
    navigate,
    // For a new tab. A real host has a session cookie, and needs no such option.
    href: (route) => `${route}?person=${person}`,
  });
}
