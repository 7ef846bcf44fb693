import type { Inbox } from 'belfry/inbox';
import {
  ACTIONS,
  type Action,
  type BusinessRecord,
  isKeyOf,
  type Language,
  PEOPLE,
  type Person,
  type Receipt,
} from '../cast.js';
import { call } from './service.js';
import { signIn } from './sign-in.js';
import { WORDS, type Words } from './words.js';

// The inbox polls every 30 s. A page that has just caused an event can afford to look sooner.
const LOOK_AFTER_MS = [300, 1000, 3000];

/** What the page explains at the moment. */
export interface Story {
  name: keyof Words['stories'];
  events?: Receipt['events'];
  reached?: readonly Person[];
}

/** The state of the demo's page, and what its buttons do. */
export class Model {
  person: Person;
  inbox: Inbox;
  locale: Language;
  story: Story = { name: 'start' };
  /** On a record's page: the record, null if it cannot be seen, or undefined while it loads. */
  record: BusinessRecord | null | undefined;
  #visit = 0;

  constructor(private readonly changed: (navigated?: boolean) => void) {
    const person = sessionStorage.getItem('person') ?? '';
    this.person = isKeyOf(PEOPLE, person) ? person : 'owner';
    this.inbox = signIn(this.person, this.navigate);
    this.locale = (sessionStorage.getItem('locale') ?? navigator.language).startsWith('zh') ? 'zh-CN' : 'en';
  }

  get words(): Words {
    return WORDS[this.locale];
  }

  readonly navigate = (route: string): Promise<void> => {
    if (route.startsWith('/records/')) this.story = { name: 'opened' };
    if (route !== location.pathname) history.pushState(null, '', route);
    return this.load(true);
  };

  /** Shows the page at the present address. */
  async load(navigated = false): Promise<void> {
    const visit = ++this.#visit;
    this.record = undefined;
    if (location.pathname.startsWith('/records/')) {
      const record = await this.#call<BusinessRecord | null>('GET', this.#recordPath());
      if (visit === this.#visit) this.record = record;
    }
    this.changed(navigated);
  }

  switchTo(person: Person): void {
    sessionStorage.setItem('person', person);
    this.person = person;
    this.inbox = signIn(person, this.navigate);
    if (location.pathname.startsWith('/records/')) history.pushState(null, '', '/');
    void this.load();
  }

  switchLanguage(): void {
    this.locale = this.locale === 'en' ? 'zh-CN' : 'en';
    sessionStorage.setItem('locale', this.locale);
    this.changed();
  }

  tell(story: Story): void {
    this.story = story;
    this.changed();
  }

  async act(action: Action): Promise<void> {
    const receipt = await this.#call<Receipt>('POST', `/actions/${action}?locale=${this.locale}`);
    if (!receipt) return;
    this.tell({
      name: receipt.committed ? 'committed' : 'rolledBack',
      events: receipt.events,
      reached: ACTIONS[action],
    });
    for (const delay of LOOK_AFTER_MS) setTimeout(() => this.inbox.refresh(), delay);
  }

  async setPermission(granted: boolean): Promise<void> {
    if ((await this.#call(granted ? 'PUT' : 'DELETE', `${this.#recordPath()}/permission`)) === undefined) return;
    await this.load(true);
    if (!granted || this.record) this.tell({ name: granted ? 'restored' : 'revoked' });
  }

  #recordPath(): string {
    return `/people/${this.person}${location.pathname}`;
  }

  #call<Answer>(method: string, path: string): Promise<Answer | undefined> {
    return call<Answer>(method, path).catch(() => void this.tell({ name: 'failed' }));
  }
}
