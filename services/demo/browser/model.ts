import type { Inbox, OpenOutcome } from 'belfry/inbox';
import {
  ACTIONS,
  type Action,
  type ActionResult,
  type BusinessRecord,
  isKeyOf,
  type Language,
  type Person,
} from '../cast.js';
import { call } from './api.js';
import { remember, rememberedLanguage, rememberedPerson } from './remembered.js';
import { signIn } from './sign-in.js';
import { WORDS, type Words } from './words.js';

// The inbox polls every 30 s. A page that has just caused an event can afford to look sooner.
const REFRESH_AFTER_MS = [300, 1000, 3000, 8000];
// A quicker answer needs no word, which would only flicker.
const SLOW_AFTER_MS = 400;

/** What a button asks of the demo's service. */
type Change = Action | 'permission' | 'language';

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

/** The state of the demo's page, and what its buttons do. */
export class Model {
  person: Person = rememberedPerson();
  language: Language = rememberedLanguage();
  inbox: Inbox;
  #story: Story = { name: 'start' };
  /** What a record's page shows. */
  record: BusinessRecord | 'loading' | 'denied' | 'failed' = 'loading';
  /** The changes that have no answer yet. */
  readonly pending = new Map<Change, 'sent' | 'slow'>();
  /** Counts page loads, so that a late answer for an earlier page is ignored. */
  #loads = 0;

  constructor(
    private readonly apiUrl: string,
    private readonly changed: (navigated?: boolean) => void,
  ) {
    this.inbox = signIn(apiUrl, this.person, this.navigate);
  }

  get words(): Words {
    return WORDS[this.language];
  }

  /** What happened last, unless the page is still waiting for a slow answer. */
  get story(): Story {
    return [...this.pending.values()].includes('slow') ? { name: 'waiting' } : this.#story;
  }

  get onRecordPage(): boolean {
    return location.pathname.startsWith('/records/');
  }

  readonly navigate = (route: string): Promise<void> => {
    if (route !== location.pathname) history.pushState({ from: location.pathname }, '', route);
    if (this.onRecordPage) this.#story = { name: 'opened' };
    return this.load(true);
  };

  /** Goes to the notifications. Coming from them it goes Back, since only that returns to the place in the list. */
  returnToNotifications(): void {
    if (['/', '/notifications'].includes(history.state?.from)) history.back();
    else void this.navigate('/notifications');
  }

  /** Shows the page at the present address. */
  async load(navigated = false): Promise<void> {
    const thisLoad = ++this.#loads;
    if (this.onRecordPage) {
      this.record = 'loading';
      this.changed();
      const record = await call<BusinessRecord | null>('GET', this.#recordPath()).catch(() => 'failed' as const);
      if (thisLoad !== this.#loads) return;
      this.record = record ?? 'denied';
      if (record === 'failed') this.#story = { name: 'failed' };
      else if (this.#story.name === 'failed') this.#story = { name: 'recovered' };
    }
    this.changed(navigated);
  }

  switchTo(person: Person): void {
    if (person === this.person) return;
    remember('person', person);
    this.person = person;
    this.inbox = signIn(this.apiUrl, person, this.navigate);
    this.#story = { name: 'switched' };
    if (this.onRecordPage) history.pushState(null, '', '/');
    void this.load();
  }

  async switchLanguage(): Promise<void> {
    if (this.pending.has('language')) return;
    this.language = this.language === 'en' ? 'zh-CN' : 'en';
    remember('language', this.language);
    await this.#change('language', 'PUT', `/language?locale=${this.language}`);
  }

  /** Explains how a click on a notification ended. */
  explainOpening(outcome: OpenOutcome): void {
    const name = STORY_OF_OPENING[outcome];
    // After a navigation in this tab, the record's page has the later news.
    if (name && !(outcome === 'navigated' && this.#story.name === 'failed' && this.onRecordPage)) this.#tell({ name });
  }

  async act(action: Action): Promise<void> {
    const result = await this.#change<ActionResult>(action, 'POST', `/actions/${action}?locale=${this.language}`);
    if (!result) return;
    this.#tell(storyOfAction(action, result));
    // The action may have changed the record that is shown.
    if (this.onRecordPage) await this.load();
  }

  async setPermission(granted: boolean): Promise<void> {
    const answer = await this.#change('permission', granted ? 'PUT' : 'DELETE', `${this.#recordPath()}/permission`);
    if (answer === undefined) return;
    await this.load(true);
    if (!this.onRecordPage || this.record === 'failed') return;
    if (!granted) this.#tell({ name: 'revoked' });
    else this.#tell({ name: this.record === 'denied' ? 'neverPermitted' : 'restored' });
  }

  #tell(story: Story): void {
    this.#story = story;
    this.changed();
  }

  #recordPath(): string {
    return `/people/${this.person}${location.pathname}`;
  }

  /** Asks for a change, unless the same one is pending. It gives undefined then, and if the call fails. */
  async #change<Answer>(name: Change, method: string, path: string): Promise<Answer | undefined> {
    if (this.pending.has(name)) return undefined;
    this.pending.set(name, 'sent');
    this.changed();
    const slow = setTimeout(() => {
      this.pending.set(name, 'slow');
      this.changed();
    }, SLOW_AFTER_MS);
    const answer = await call<Answer>(method, path).catch(() => undefined);
    clearTimeout(slow);
    this.pending.delete(name);
    if (answer === undefined) this.#story = { name: 'unconfirmed' };
    this.changed();
    // A change whose answer was lost may have been made too.
    for (const delay of REFRESH_AFTER_MS) setTimeout(() => this.inbox.refresh(), delay);
    return answer;
  }
}
