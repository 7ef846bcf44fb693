import type { OpenEvent } from 'belfry/inbox';
import { html, nothing, type TemplateResult } from 'lit';
import { ACTIONS, type Action, PEOPLE, type Person } from '../cast.js';
import type { Model } from './model.js';
import { recordView } from './record-view.js';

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
    <button class="language" lang=${model.locale === 'en' ? 'zh-CN' : 'en'} @click=${() => model.switchLanguage()}>
      ${words.otherLanguage}
    </button>
    <belfry-bell .inbox=${model.inbox}></belfry-bell>
  </header>`;
}

function actionsView(model: Model): TemplateResult {
  const { words } = model;
  const list = new Intl.ListFormat(model.locale, { style: 'narrow' });
  const button = (action: Action): TemplateResult => {
    const people = ACTIONS[action].map((person) => words.people[person]);
    return html`<button @click=${() => model.act(action)}>
      <strong>${words.actions[action]}</strong>
      <span>${people.length > 0 ? words.notifies(list.format(people)) : words.rollsBack}</span>
    </button>`;
  };
  return html`<section class="card actions">
    <h2>${words.actionsTitle}</h2>
    <p>${words.actionsLead}</p>
    ${(Object.keys(ACTIONS) as Action[]).map(button)}
  </section>`;
}

function storyView(model: Model): TemplateResult {
  const { words, story } = model;
  const others = story.reached?.filter((person) => person !== model.person) ?? [];
  return html`<section class="story ${story.name}">
    <h2>${words.happened}</h2>
    <p role="status">${words.stories[story.name]}</p>
    <div>
      ${story.events?.map(({ event_id, type }) => html`<code title=${event_id}>${type}</code>`)}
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

/** The whole page. */
export function pageView(model: Model): TemplateResult {
  const [, section, type] = location.pathname.split('/');
  const explain = ({ detail }: OpenEvent): void => {
    if (detail.outcome === 'unavailable') model.tell({ name: 'denied' });
    if (detail.outcome === 'read') model.tell({ name: 'read' });
  };
  return html`<div @belfry-open=${explain}>
    ${headerView(model)}
    <main class=${section ? 'inner' : nothing}>
      ${actionsView(model)}${storyView(model)}
      <div id="page" tabindex="-1">${type ? recordView(model, type) : inboxView(model)}</div>
    </main>
  </div>`;
}
