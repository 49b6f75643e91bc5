import type { ComponentChildren, VNode } from 'preact';
import { useContext, useMemo, useState } from 'preact/hooks';
import type { ForkRequest } from '../../../../core/fork/request.js';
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
import { stepOf, type Call } from './call-names.js';
import { inFormWords } from './form-words.js';
import { sceneOf } from './scene-order.js';

/** An episode on the page. A fork's parent belongs to another sweep. */
export interface Shown {
  sweep: string;
  episode: EpisodeView;
}

export type Change = ForkRequest & { round: number };

interface FormProps {
  shown: Shown;
  /** Undefined until it has been filled in. */
  change: Change | undefined;
  /** The one whose reply is forced. */
  call?: string;
  children: ComponentChildren;
}

const USUAL_BRANCHES = '10';

export function useMayFork({ parent }: Status, { status }: EpisodeView): boolean {
  return useContext(MayControl) && status === 'completed' && parent?.kind !== 'score';
}

/** Starts a fork, and opens its first treated branch beside the parent, at the `call` or else the round. */
async function startFork(
  { sweep, episode }: Shown,
  body: Change,
  call: string | undefined,
): Promise<void> {
  const { name } = await request<Status>(sweepPath(sweep, 'forks'), { body });
  const { forks } = await request<EpisodeView>(sweepPath(sweep, 'episodes', episode.episode));

  const arms = forks?.find((fork) => fork.sweep === name)?.arms;
  const branch = arms?.find(({ arm }) => arm === 'treated')?.episodes.slice(0, 1) ?? [];
  const scene = sceneOf(episode.scenes, body.round, call)?.title;
  location.replace(sweepHref(name, ['episodes', ...branch], { beside: 'parent', scene }));
}

export function ForkForm({ shown, change, call, children }: FormProps): VNode {
  const branches = useTyped(USUAL_BRANCHES);
  const name = useTyped();
  const limit = useTyped();
  const body = useMemo(
    () =>
      change && {
        ...change,
        episodes: [shown.episode.episode],
        branches: Number(branches.value),
        ...(name.value && { name: name.value }),
        ...(limit.value && { limits: { calls: Number(limit.value) } }),
      },
    [JSON.stringify(change), branches.value, name.value, limit.value],
  );
  const path = sweepPath(shown.sweep, 'forks', 'plan');
  const { plan, error, isCurrent, start, isReady } = usePlan<ForkPlan>(path, body);
  const refusal = start.error ?? error;

  function submit(event: Event): void {
    event.preventDefault();
    if (body && isReady) void start.run(() => startFork(shown, body, call));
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
        <Field wide label="limit on calls" hint="at which it pauses; by default its sweep’s">
          <input
            type="number"
            min={0}
            placeholder={plan && `${plan.limits.calls ?? 'none'}`}
            {...limit}
          />
        </Field>
      </div>
      {refusal && <Notice tone="bad">{inFormWords(refusal.message)}</Notice>}
      {plan && <Estimate {...plan} />}
      {plan && <Warnings warnings={plan.warnings.map(inFormWords)} />}
      <div class="heading">
        <button class="primary" aria-disabled={!isReady}>
          {start.busy ? 'Starting…' : 'Run the fork'}
        </button>
        <span class="muted" role="status">
          {!body && 'Give a new value.'}
          {body && !isCurrent && 'Checking…'}
          {isCurrent && plan?.exists && 'This fork is there already, and will be opened.'}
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
  const { round, agent, call } = props.ask;
  const [reply, setReply] = useState<string>();
  const step = stepOf(props.shown.episode, props.ask);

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
    <ForkForm shown={props.shown} call={call} change={{ round, agent, step, reply }}>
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
