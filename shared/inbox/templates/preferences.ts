import { html, nothing, type TemplateResult } from 'lit';
import type { CategoryInfo, TypeInfo } from '../../contract/http.js';
import { renderEmpty, renderLoadError, renderLoading, type View } from './common.js';

/** The preferences: under each category, a switch for each type that can be muted. A muted type's is off. */
export function renderPreferences(view: View): TemplateResult {
  const { messages, labels, state, inbox, muting } = view;
  const mutedTypes = state?.mutedTypes;
  if (!labels || !mutedTypes) return state?.error ? renderLoadError(view, () => inbox?.refresh()) : renderLoading();
  const types = labels.types.filter((info) => info.can_mute);
  if (types.length === 0) return renderEmpty(messages.nothingToMute);

  const renderSwitch = ({ type, label }: TypeInfo): TemplateResult => {
    const isMuted = mutedTypes.includes(type);
    const status = muting.statusOf(type);
    return html`<button part="preference" role="switch" aria-checked=${!isMuted} aria-busy=${status === 'pending'}
        @click=${() => muting.setMuted(type, !isMuted)}><span>${label}</span><i></i></button>
      ${status === 'failed' ? html`<p part="alert" class="bar" role="alert">${messages.saveFailed}</p>` : nothing}`;
  };
  const renderGroup = ({ category, label }: CategoryInfo): unknown => {
    const members = types.filter((info) => info.category === category);
    return members.length ? html`<h3>${label}</h3>${members.map(renderSwitch)}` : nothing;
  };
  return html`<div part="preferences"><p>${messages.preferencesHint}</p>${labels.categories.map(renderGroup)}</div>`;
}
