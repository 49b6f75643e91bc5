import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ServedModels } from '../../../../core/views/checks.js';
import type { Draft } from '../../draft-routes.js';
import type { ConfigState } from '../../follow-config.js';
import { useModels } from '../data/hooks.js';
import { Field } from '../parts/field.js';
import { Notice } from '../parts/notice.js';
import { words } from '../parts/wording.js';
import { AddServer } from './add-server.js';
import { settingsIn, withSetting, type Setting } from './settings.js';

interface FieldProps {
  setting: Setting;
  onChange(value: string): void;
}

const EXTENSION = /(\.[^.]*)?$/;
const SEEDS = 'how often each cell is played';

function NumberField({ setting: { label, value, hint }, onChange }: FieldProps): VNode {
  // Half a number, such as "-", is not written into the file.
  const [typed, setTyped] = useState<string>();

  return (
    <Field label={words(label)} hint={hint ?? (label === 'seeds' ? SEEDS : undefined)}>
      <input
        type="number"
        step="any"
        value={typed ?? value}
        onBlur={() => setTyped(undefined)}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          if (Number.isFinite(currentTarget.valueAsNumber))
            onChange(`${currentTarget.valueAsNumber}`);
        }}
      />
    </Field>
  );
}

function ModelField({
  setting,
  onChange,
  served,
}: FieldProps & { served: ServedModels | undefined }): VNode {
  const { label, value } = setting;
  const endpoints = served?.endpoints.filter(({ models }) => models.length > 0) ?? [];
  const listed = endpoints.flatMap(({ models }) => models);
  const isRuled = value.startsWith('baseline/');
  const isMissing =
    served && !isRuled && !listed.includes(value) && !listed.includes(`${value}:latest`);
  const hint = isRuled ? 'rule-based, and no language model' : setting.hint;

  return (
    <Field
      wide
      label={words(label)}
      hint={hint}
      caution={
        isMissing
          ? `No endpoint lists this model.${listed.length > 0 ? ' Choose one that you have.' : ''}`
          : undefined
      }
    >
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {!listed.includes(value) && (
          <option key={value} value={value}>
            {value}
          </option>
        )}
        {endpoints.map(({ name, models }) => (
          <optgroup key={name} label={name}>
            {models.map((model) => (
              <option value={model}>{model}</option>
            ))}
          </optgroup>
        ))}
      </select>
    </Field>
  );
}

/** The models and sizes in a draft's file, as fields. */
export function SettingsForm({
  config,
  draft,
  onChange,
}: {
  config: ConfigState;
  draft: Draft;
  onChange(draft: Draft): void;
}): VNode {
  const settings = useMemo(() => settingsIn(draft.text), [draft.text]);
  const { data: served, loading, refresh } = useModels(config.version);
  const ofKind = (kind: Setting['kind']): Setting[] =>
    settings.filter((setting) => setting.kind === kind);
  const change = (setting: Setting) => (value: string) =>
    onChange({ ...draft, text: withSetting(draft.text, setting, value) });

  // A sweep without a `name` has that of its file.
  const [name] = ofKind('name');
  const renameFile = (stem: string): void =>
    onChange({ ...draft, name: stem + (EXTENSION.exec(draft.name)?.[0] || '.yaml') });

  const isNamed = (endpoint: string): boolean =>
    ofKind('model').some(({ value }) => value.startsWith(`${endpoint}/`));
  const hasModels = served?.endpoints.some(({ models }) => models.length > 0);
  const silent = (served?.endpoints ?? []).filter(
    ({ name, configured, problem }) => problem && (configured || (!hasModels && isNamed(name))),
  );

  return (
    <section class="card settings">
      <h2>Settings</h2>
      <div class="fields">
        <Field wide label="name">
          <input
            type="text"
            spellcheck={false}
            value={name?.value ?? draft.name.replace(EXTENSION, '')}
            onInput={({ currentTarget }) => (name ? change(name) : renameFile)(currentTarget.value)}
          />
        </Field>
        {ofKind('model').map((setting) => (
          <ModelField
            key={setting.label}
            setting={setting}
            served={served}
            onChange={change(setting)}
          />
        ))}
        {ofKind('number').map((setting) => (
          <NumberField key={setting.label} setting={setting} onChange={change(setting)} />
        ))}
      </div>
      {silent.length > 0 && (
        <Notice tone="warning">
          {silent.map(({ name, problem }) => (
            <p>
              <strong>The endpoint {name} lists no model: </strong>
              {problem}
            </p>
          ))}
          <p class="links">
            <button aria-disabled={loading} onClick={() => loading || refresh()}>
              Ask again
            </button>
            {!hasModels && <a href="#/new/network-games">Try a study that needs no model</a>}
          </p>
        </Notice>
      )}
      <AddServer {...config} isNeeded={hasModels === false && silent.length > 0} />
    </section>
  );
}
