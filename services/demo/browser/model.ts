import type { Inbox, OpenOutcome } from 'belfry/inbox';
import {
  ACTIONS,
  type Action,
  type ActionResult,
  type BusinessRecord,
  isKeyOf,
  type Language,
  PEOPLE,
  type Person,
} from '../cast.js';
import { call } from './api.js';
import { signIn } from './sign-in.js';
import { WORDS, type Words } from './words.js';

// The inbox polls every 30 s. A page that has just caused an event can afford to look sooner.
const REFRESH_AFTER_MS = [300, 1000, 3000, 8000];

/** What "What just happened" says. */
interface Story {
  name: keyof Words['stories'];
  events?: ActionResult['events'];
  /** Whose inboxes changed. */
  reached?: readonly Person[];
}

const STORY_OF_OPENING: Partial<Record<OpenOutcome, Story['name']>> = {
  navigated: 'opened',
  read: 'read',
  unavailable: 'denied',
  failed: 'openFailed',
};

function storyOfAction(action: Action, { committed, events }: ActionResult): Story {
  if (!committed) return { name: 'rolledBack', events };
  if (events.length === 0) return { name: 'nothingToWithdraw' };
  const { stories } = WORDS.en;
  return { name: isKeyOf(stories, action) ? action : 'committed', events, reached: ACTIONS[action] };
}

/** Who is signed in on this tab. A link that opens a new tab names the person, and is then tidied. */
function rememberedPerson(): Person {
  const named = new URLSearchParams(location.search).get('person');
  if (named) {
    sessionStorage.setItem('person', named);
    history.replaceState(null, '', location.pathname);
  }
  const person = sessionStorage.getItem('person') ?? '';
  return isKeyOf(PEOPLE, person) ? person : 'owner';
}

/** The language that was last chosen in any tab, or else the browser's. */
function rememberedLanguage(): Language {
  return (localStorage.getItem('language') ?? navigator.language).startsWith('zh') ? 'zh-CN' : 'en';
}

const onRecordPage = (): boolean => location.pathname.startsWith('/records/');

/** The state of the demo's page, and what its buttons do. */
export class Model {
  person: Person = rememberedPerson();
  language: Language = rememberedLanguage();
  inbox: Inbox;
  story: Story = { name: 'start' };
  /** What a record's page shows. */
  record: BusinessRecord | 'loading' | 'denied' | 'failed' = 'loading';
  /** Counts page loads, so that a late answer for an earlier page is ignored. */
  #loads = 0;

  constructor(private readonly changed: (navigated?: boolean) => void) {
    this.inbox = signIn(this.person, this.navigate);
  }

  get words(): Words {
    return WORDS[this.language];
  }

  /** Shows the first page. */
  async start(): Promise<void> {
    await Promise.all([this.load(onRecordPage()), this.#sendLanguage()]);
  }

  readonly navigate = (route: string): Promise<void> => {
    if (route !== location.pathname) history.pushState(null, '', route);
    if (onRecordPage()) this.story = { name: 'opened' };
    return this.load(true);
  };

  /** Shows the page at the present address. */
  async load(navigated = false): Promise<void> {
    const thisLoad = ++this.#loads;
    if (onRecordPage()) {
      this.record = 'loading';
      this.changed();
      const record = await call<BusinessRecord | null>('GET', this.#recordPath()).catch(() => 'failed' as const);
      if (thisLoad !== this.#loads) return;
      this.record = record ?? 'denied';
      if (record === 'failed') this.story = { name: 'failed' };
      else if (this.story.name === 'failed') this.story = { name: 'recovered' };
    }
    this.changed(navigated);
  }

  switchTo(person: Person): void {
    if (person === this.person) return;
    // It is kept for this tab only, so that two tabs can show two people.
    sessionStorage.setItem('person', person);
    this.person = person;
    this.inbox = signIn(person, this.navigate);
    this.story = { name: 'switched' };
    if (onRecordPage()) history.pushState(null, '', '/');
    void this.load();
  }

  async switchLanguage(): Promise<void> {
    this.language = this.language === 'en' ? 'zh-CN' : 'en';
    localStorage.setItem('language', this.language);
    this.changed();
    await this.#sendLanguage();
  }

  /** Explains how a click on a notification ended. */
  explainOpening(outcome: OpenOutcome): void {
    const name = STORY_OF_OPENING[outcome];
    // After a navigation in this tab, the record's page has the later news.
    if (name && !(outcome === 'navigated' && this.story.name === 'failed' && onRecordPage())) this.#tell({ name });
  }

  async act(action: Action): Promise<void> {
    const result = await this.#call<ActionResult>('POST', `/actions/${action}?locale=${this.language}`);
    if (!result) return;
    this.#tell(storyOfAction(action, result));
    for (const delay of REFRESH_AFTER_MS) setTimeout(() => this.inbox.refresh(), delay);
    // The action may have changed the record that is shown.
    if (onRecordPage()) await this.load();
  }

  async setPermission(granted: boolean): Promise<void> {
    if ((await this.#call(granted ? 'PUT' : 'DELETE', `${this.#recordPath()}/permission`)) === undefined) return;
    await this.load(true);
    if (!onRecordPage() || this.record === 'failed') return;
    if (!granted) this.#tell({ name: 'revoked' });
    else this.#tell({ name: this.record === 'denied' ? 'neverPermitted' : 'restored' });
  }

  #tell(story: Story): void {
    this.story = story;
    this.changed();
  }

  #sendLanguage(): Promise<unknown> {
    return this.#call('PUT', `/language?locale=${this.language}`);
  }

  #recordPath(): string {
    return `/people/${this.person}${location.pathname}`;
  }

  /** Gives undefined, and says so on the page, if the call fails. */
  #call<Answer>(method: string, path: string): Promise<Answer | undefined> {
    return call<Answer>(method, path).catch(() => void this.#tell({ name: 'failed' }));
  }
}
