import type { ComponentChildren, VNode } from 'preact';
import { useContext, useMemo, useState } from 'preact/hooks';
import type { ForkRequest } from '../../../../core/fork/request.js';
import { typedValue } from '../../../../core/sweep/typed-value.js';
import type { EpisodeView } from '../../../../core/views/episode.js';
import type { ForkPlan } from '../../../../core/views/fork-plan.js';
import type { Status } from '../../../../core/views/status.js';
import { usePlan } from '../data/plan-hook.js';
import { request, sweepPath } from '../data/request.js';
import { MayControl } from '../data/role.js';
import { sweepHref } from '../data/route.js';
import { useTyped } from '../data/typed.js';
import { Estimate } from '../parts/estimate.js';
import { Field } from '../parts/field.js';
import { Notice, Warnings } from '../parts/notice.js';
import { words } from '../parts/wording.js';
import type { Call } from './call-names.js';

/** An episode on the page. A fork's parent belongs to another sweep. */
export interface Shown {
  sweep: string;
  episode: EpisodeView;
}

interface FormProps {
  shown: Shown;
  /** Undefined until it has been filled in. */
  change: (ForkRequest & { round: number }) | undefined;
  children: ComponentChildren;
}

const USUAL_BRANCHES = '10';

export function useMayFork({ parent }: Status, { status }: EpisodeView): boolean {
  return useContext(MayControl) && status === 'completed' && parent?.kind !== 'score';
}

/** Starts a fork, and opens its first treated branch beside the parent. */
async function startFork(
  { sweep, episode }: Shown,
  body: ForkRequest & { round: number },
): Promise<void> {
  const { name } = await request<Status>(sweepPath(sweep, 'forks'), { body });
  const { forks } = await request<EpisodeView>(sweepPath(sweep, 'episodes', episode.episode));

  const arms = forks?.find((fork) => fork.sweep === name)?.arms;
  const branch = arms?.find(({ arm }) => arm === 'treated')?.episodes.slice(0, 1) ?? [];
  const scene =
    episode.scenes.findIndex(({ round, title }) => round === body.round && title !== 'Start') + 1;
  location.replace(sweepHref(name, ['episodes', ...branch], { beside: 'parent', scene }));
}

function ForkForm({ shown, change, children }: FormProps): VNode {
  const branches = useTyped(USUAL_BRANCHES);
  const name = useTyped();
  const body = useMemo(
    () =>
      change && {
        ...change,
        episodes: [shown.episode.episode],
        branches: Number(branches.value),
        ...(name.value && { name: name.value }),
      },
    [JSON.stringify(change), branches.value, name.value],
  );
  const path = sweepPath(shown.sweep, 'forks', 'plan');
  const { plan, error, isCurrent, start, isReady } = usePlan<ForkPlan>(path, body);
  const refusal = start.error ?? error;

  function submit(event: Event): void {
    event.preventDefault();
    if (body && isReady) void start.run(() => startFork(shown, body));
  }

  return (
    <form class="fork" aria-label="Fork" onSubmit={submit}>
      {children}
      <div class="fields">
        <Field wide label="name" hint="of the new sweep">
          <input type="text" placeholder={plan?.name} {...name} />
        </Field>
        <Field wide label="branches" hint="with the change, and as many without">
          <input type="number" min={1} required {...branches} />
        </Field>
      </div>
      {refusal && <Notice tone="bad">{refusal.message}</Notice>}
      {plan && <Estimate {...plan} />}
      {plan && <Warnings warnings={plan.warnings} />}
      <div class="heading">
        <button class="primary" aria-disabled={!isReady}>
          {start.busy ? 'Starting…' : 'Run the fork'}
        </button>
        <span class="muted" role="status">
          {body && !isCurrent
            ? 'Checking…'
            : plan?.exists && 'This fork is there already, and will be opened.'}
        </span>
      </div>
    </form>
  );
}

/** What if this agent had said something else? */
export function ReplyFork(props: {
  shown: Shown;
  ask: Call & { agent: number };
  reply: string;
}): VNode {
  const { round, agent, purpose } = props.ask;
  const [reply, setReply] = useState<string>();

  if (reply === undefined) {
    return (
      <div class="heading">
        <button class="primary" onClick={() => setReply(props.reply)}>
          Fork from this reply
        </button>
        <span class="muted">Play the rest again, with another reply in its place.</span>
      </div>
    );
  }
  return (
    <ForkForm shown={props.shown} change={{ round, agent, step: purpose, reply }}>
      <Field
        label="the reply to force"
        hint="Write it as the model would have. All that came before it costs no call."
      >
        <textarea
          ref={focus}
          rows={Math.min(12, 2 + Math.ceil(props.reply.length / 80))}
          value={reply}
          spellcheck={false}
          onInput={({ currentTarget }) => setReply(currentTarget.value)}
        />
      </Field>
    </ForkForm>
  );
}

function focus(element: HTMLElement | null): void {
  element?.focus({ preventScroll: true });
  element?.closest('form')?.scrollIntoView();
}

/** What if the rules had changed in this round? */
export function ParameterFork({ shown, round }: { shown: Shown; round: number }): VNode {
  const { changeable, labels } = shown.episode;
  const [key = '', setKey] = useState(changeable.find((name) => name in labels) ?? changeable[0]);
  const typed = useTyped();

  return (
    <ForkForm
      shown={shown}
      change={typed.value.trim() ? { round, set: { [key]: typedValue(typed.value) } } : undefined}
    >
      <div class="fields">
        <Field wide label="parameter">
          <select value={key} onChange={({ currentTarget }) => setKey(currentTarget.value)}>
            {changeable.map((name) => (
              <option value={name}>{words(name)}</option>
            ))}
          </select>
        </Field>
        <Field
          wide
          label="new value"
          hint={`from round ${round} on; what agents were shown before stays`}
        >
          <input type="text" required {...typed} />
        </Field>
      </div>
    </ForkForm>
  );
}
