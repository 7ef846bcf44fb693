import type { OpenEvent } from 'belfry/inbox';
import { html, nothing, type TemplateResult } from 'lit';
import {
  ACTIONS,
  type Action,
  type ActionResult,
  BUSINESS_ACTIONS,
  FLOOD_ACTIONS,
  isKeyOf,
  PEOPLE,
  type Person,
} from '../cast.js';
import type { Model } from './model.js';
import { recordView } from './record-view.js';

/** A link to another page of the demo. A click with a modifier key is left to the browser. */
function linkView(
  model: Model,
  route: string,
  text: string,
  className = '',
  go = (): unknown => model.navigate(route),
): TemplateResult {
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go();
  };
  return html`<a class=${className} href="${route}?person=${model.person}" @click=${follow}>${text}</a>`;
}

function headerView(model: Model): TemplateResult {
  const { words } = model;
  const choice = (person: Person): TemplateResult =>
    html`<button aria-pressed=${person === model.person} @click=${() => model.switchTo(person)}>${words.people[person]}</button>`;
  return html`<header>
    <h1><img src="/icon.svg" alt="" width="28" height="28">${words.name}</h1>
    <div class="people" role="group" aria-labelledby="signed-in">
      <span id="signed-in">${words.signedInAs}</span>
      <div>${(Object.keys(PEOPLE) as Person[]).map(choice)}</div>
    </div>
    <button class="language" lang=${model.language === 'en' ? 'zh-CN' : 'en'}
      aria-disabled=${model.pending.has('language')} @click=${() => model.switchLanguage()}>
      ${words.otherLanguage}
    </button>
    <belfry-bell .inbox=${model.inbox}></belfry-bell>
  </header>`;
}

function actionsView(model: Model): TemplateResult {
  const { words } = model;
  const list = new Intl.ListFormat(model.language, { style: 'narrow' });
  const button = (action: Action): TemplateResult => {
    const people = ACTIONS[action].map((person) => words.people[person]);
    return html`<button class=${action} aria-disabled=${model.pending.has(action)} @click=${() => model.act(action)}>
      <strong>${words.actions[action]}</strong>
      <span>${isKeyOf(words.effects, action) ? words.effects[action] : words.notifies(list.format(people))}</span>
    </button>`;
  };
  return html`<section class="card actions">
    <h2>${words.actionsTitle}</h2>
    <p>${words.actionsLead}</p>
    ${(Object.keys(BUSINESS_ACTIONS) as Action[]).map(button)}
    <h2 class="second-title">${words.floodTitle}</h2>
    ${(Object.keys(FLOOD_ACTIONS) as Action[]).map(button)}
    ${linkView(model, '/preferences', words.preferences)}
  </section>`;
}

/** One label for each type of event, with a count if there were several. */
function eventsView(events: ActionResult['events']): TemplateResult[] {
  const types = new Set(events.map((event) => event.type));
  return Array.from(types, (type) => {
    const ids = events.filter((event) => event.type === type).map((event) => event.event_id);
    return html`<code title=${ids[0]}>${type}${ids.length > 1 ? ` × ${ids.length}` : nothing}</code>`;
  });
}

function storyView(model: Model): TemplateResult {
  const { words, story } = model;
  const others = story.reached?.filter((person) => person !== model.person) ?? [];
  return html`<section class="story ${story.name}">
    <h2>${words.happened}</h2>
    <p role="status">${words.stories[story.name]}</p>
    <div>
      ${eventsView(story.events ?? [])}
      ${others.map((person) => html`<button class="switch" @click=${() => model.switchTo(person)}>${words.viewAs(words.people[person])}</button>`)}
    </div>
  </section>`;
}

function inboxView({ person, inbox, words }: Model): TemplateResult {
  return html`${
    PEOPLE[person].family === 'customer'
      ? html`<belfry-list .inbox=${inbox}></belfry-list>`
      : html`<belfry-center .inbox=${inbox}></belfry-center>`
  }<p class="note">${words.textLanguage}</p>`;
}

function contentView(model: Model): TemplateResult {
  const [, section, recordType = ''] = location.pathname.split('/');
  const back = linkView(model, '/notifications', model.words.back, 'back', () => model.returnToNotifications());
  if (section === 'records') return html`${back}${recordView(model, recordType)}`;
  if (section === 'preferences') return html`${back}<belfry-preferences .inbox=${model.inbox}></belfry-preferences>`;
  return inboxView(model);
}

/** The whole page. */
export function pageView(model: Model): TemplateResult {
  return html`<div @belfry-open=${({ detail }: OpenEvent) => model.explainOpening(detail.outcome)}>
    ${headerView(model)}
    <main class=${location.pathname === '/' ? nothing : 'inner'}>
      ${actionsView(model)}${storyView(model)}
      <div id="page" tabindex="-1">${contentView(model)}</div>
    </main>
  </div>`;
}
