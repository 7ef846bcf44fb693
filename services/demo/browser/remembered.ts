import { isKeyOf, type Language, PEOPLE, type Person } from '../cast.js';

/** Who is signed in on this tab. A link that opens a new tab names the person, and is then tidied. */
export function rememberedPerson(): Person {
  const named = new URLSearchParams(location.search).get('person');
  if (named) {
    sessionStorage.setItem('person', named);
    history.replaceState(null, '', location.pathname);
  }
  const person = sessionStorage.getItem('person') ?? '';
  return isKeyOf(PEOPLE, person) ? person : 'owner';
}

/** The language that was last chosen in any tab, or else the browser's. */
export function rememberedLanguage(): Language {
  return (localStorage.getItem('language') ?? navigator.language).startsWith('zh') ? 'zh-CN' : 'en';
}

/** Keeps the person for this tab only, so that two tabs can show two people. */
export function rememberPerson(person: Person): void {
  sessionStorage.setItem('person', person);
}

/** Keeps the language for all tabs. */
export function rememberLanguage(language: Language): void {
  localStorage.setItem('language', language);
}
