import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../../../core/values/text.js';
import type { Plan } from '../../../../core/views/plan.js';
import type { Status } from '../../../../core/views/status.js';
import type { Draft } from '../../draft-routes.js';
import type { ConfigState } from '../../follow-config.js';
import { usePlan } from '../data/plan-hook.js';
import { request } from '../data/request.js';
import { sweepHref } from '../data/route.js';
import { Notice } from '../parts/notice.js';
import { drafts } from './drafts.js';
import { Editor } from './editor.js';
import { PlanView, Prompts } from './plan-view.js';
import { SettingsForm } from './settings-form.js';

export interface DraftProps {
  source: string;
  first: Draft;
  sweeps: Status[];
  config: ConfigState;
}

/** A sweep file beside its plan, until it is run. */
export function DraftView({ source, first, sweeps, config }: DraftProps): VNode {
  const [draft, setDraft] = useState(first);
  const { plan, error, isCurrent, start, isReady } = usePlan<Plan>(
    'dashboard/plans',
    draft,
    config.version,
  );
  const problems = [start.error, error].find((refusal) => refusal?.isOfInput)?.problems ?? [];

  function change(next: Draft): void {
    drafts.set(source, next);
    setDraft(next);
  }

  async function run(): Promise<void> {
    const { name } = await request<Status>('dashboard/sweeps', { body: draft });
    location.assign(sweepHref(name, ['figures']));
  }

  return (
    <div class="draft">
      <SettingsForm config={config} draft={draft} onChange={change} />
      <section class="card plan" aria-label="Plan" aria-busy={!isCurrent}>
        <div class="heading">
          <h2>Plan</h2>
          <span class="muted" role="status">
            {!isCurrent && 'Checking…'}
          </span>
          <span class="spacer" />
          <button
            class="primary"
            aria-disabled={!isReady}
            onClick={() => isReady && start.run(run)}
          >
            {start.busy ? 'Starting…' : 'Run'}
          </button>
        </div>
        {start.error && (
          <Notice tone="bad">
            <strong>It was not started: </strong>
            {start.error.problems[0]?.message}
          </Notice>
        )}
        {error && !error.isOfInput && (
          <Notice tone="warning">
            There is no plan, since {error.message}.{error.isPassing && ' It is being asked again.'}
          </Notice>
        )}
        {error?.isOfInput && (
          <p class="muted">
            There is no plan while the file has {counted(problems.length, 'problem')}; see below.
          </p>
        )}
        {plan && <PlanView plan={plan} />}
        {plan && !start.busy && sweeps.some(({ name }) => name === plan.name) && (
          <Notice tone="warning">
            <a href={sweepHref(plan.name)}>{plan.name}</a> is there already. Run resumes it and adds
            what is new; for a sweep of its own, change the name.
          </Notice>
        )}
      </section>
      <Editor draft={draft} problems={problems} onChange={change} />
      {plan && <Prompts plan={plan} />}
    </div>
  );
}
