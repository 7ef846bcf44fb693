// What the visitor has chosen. The person is kept for one tab, so that two tabs can show two people.
import { isKeyOf, type Language, PEOPLE, type Person } from '../cast.js';

const STORAGE = { person: 'sessionStorage', language: 'localStorage' } as const;

/** Stores a choice, if one is given, and returns the present one. A browser may refuse storage. */
export function remember(name: keyof typeof STORAGE, choice: string | null = null): string | null {
  try {
    const storage = window[STORAGE[name]];
    if (choice) storage.setItem(name, choice);
    return storage.getItem(name);
  } catch {
    return choice;
  }
}

/** Who is signed in on this tab. A link that opens a new tab names the person, and is then tidied. */
export function rememberedPerson(): Person {
  const named = new URLSearchParams(location.search).get('person');
  if (named) history.replaceState(null, '', location.pathname);
  const person = remember('person', named) ?? '';
  return isKeyOf(PEOPLE, person) ? person : 'owner';
}

/** The language that was last chosen in any tab, or else the browser's. */
export function rememberedLanguage(): Language {
  return (remember('language') ?? navigator.language).startsWith('zh') ? 'zh-CN' : 'en';
}
