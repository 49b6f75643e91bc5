import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { LimitChanges } from '../../../../core/sweep/file.js';
import type { Status } from '../../../../core/views/status.js';
import { useAction, type Action } from '../data/action.js';
import { request, sweepPath } from '../data/request.js';
import { MayControl } from '../data/role.js';
import { sweepHref } from '../data/route.js';
import { Notice } from './notice.js';

export interface Controlled {
  status: Status;
  /** Reads the status again. */
  onDone(): Promise<void>;
}

const KINDS = ['calls', 'tokens', 'cost'] as const;

function useControl({
  status,
  onDone,
}: Controlled): Omit<Action, 'run'> & { post(route: string, body?: object): Promise<void> } {
  const { run, ...action } = useAction(`${status.state} ${status.paused?.cause}`);
  const post = (route: string, body: object = {}): Promise<void> =>
    run(() => request(sweepPath(status.name, route), { body }).finally(onDone));
  return { ...action, post };
}

type Kind = (typeof KINDS)[number];

/** The limits that cannot be held, since a server counts no tokens or a model has no price. */
function unheldLimits({ paused, limits, spend }: Status): Kind[] {
  if (paused?.code !== 'unmetered') return [];

  const kinds: Kind[] = spend.some(({ unmetered }) => unmetered > 0)
    ? ['tokens', 'cost']
    : ['cost'];
  return kinds.filter((kind) => limits[kind] !== undefined);
}

/** The limits that need a new value before the sweep can go on, each with what has been used. */
function limitsToSet(status: Status): { kind: Kind; used: number }[] {
  const { paused, limits, totals } = status;
  if (unheldLimits(status).length > 0) return [{ kind: 'calls', used: totals.calls }];
  if (paused?.code !== 'limit_reached') return [];

  return KINDS.map((kind) => ({ kind, used: totals[kind] ?? 0 })).filter(
    ({ kind, used }) => used >= (limits[kind] ?? Infinity),
  );
}

function actionFor(status: Status): { route: string; label: string } | null {
  const { state, episodes } = status;
  if (limitsToSet(status).length > 0) return null;
  if (state === 'running') return episodes.pending > 0 ? { route: 'pause', label: 'Pause' } : null;
  // A sweep with `stop` may have no episode left to play, and a look to take.
  if (state === 'paused' || state === 'stopped') return { route: 'resume', label: 'Resume' };
  return episodes.failed > 0 ? { route: 'resume', label: 'Retry failed' } : null;
}

/** Pause or resume, whichever the sweep allows. */
export function Control(props: Controlled): VNode | null {
  const { busy, error, post } = useControl(props);
  const action = actionFor(props.status);
  if (!useContext(MayControl) || !action) return null;

  // A button that is `disabled` would lose the keyboard's focus.
  return (
    <div class="control">
      <button
        class={action.route === 'resume' ? 'primary' : undefined}
        aria-label={`${action.label} ${props.status.name}`}
        aria-disabled={busy}
        onClick={() => post(action.route)}
      >
        {action.label}
      </button>
      {error && (
        <Notice tone="bad">
          Could not {action.route}: {error.message}
        </Notice>
      )}
    </div>
  );
}

/** Why a sweep is paused, with the means to go on where a limit is the cause. */
export function Paused(props: Controlled): VNode | null {
  const { name, paused } = props.status;
  const { busy, error, post } = useControl(props);
  const mayControl = useContext(MayControl);
  if (!paused) return null;

  const reached = limitsToSet(props.status);
  const unheld = unheldLimits(props.status);
  const isUnusable = paused.code === 'unusable_replies';
  const mayRaise = mayControl && (reached.length > 0 || isUnusable);
  const raising = unheld.length > 0 ? 'Limit calls instead, and resume' : 'Raise and resume';

  function raise(event: SubmitEvent & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const typed = [...new FormData(event.currentTarget)].map(([kind, value]) => [
      kind,
      Number(value),
    ]);
    const lifted = unheld.map((kind) => [kind, null]);
    const limits: LimitChanges = isUnusable
      ? { unusable: 1 }
      : Object.fromEntries([...typed, ...lifted]);
    void post('resume', { limits });
  }

  return (
    <Notice tone="warning">
      <strong>Paused: </strong>
      {paused.cause}
      {paused.code !== 'operator' && (isUnusable || !mayRaise) && <p>{paused.cure}</p>}
      {isUnusable && (
        <p>
          <a href={sweepHref(name, ['episodes'], { filter: 'invalid' })}>
            Episodes with such replies
          </a>
        </p>
      )}
      {mayRaise && (
        <form class="raise" aria-label={`Limits of ${name}`} onSubmit={raise}>
          {reached.map(({ kind, used }) => {
            const step = kind === 'cost' ? 0.01 : 1;
            const above = (amount: number): string =>
              ((Math.floor(amount / step) + 1) * step).toFixed(kind === 'cost' ? 2 : 0);
            return (
              <label key={kind}>
                New limit on {kind}
                <input
                  type="number"
                  name={kind}
                  required
                  min={above(used)}
                  step={step}
                  defaultValue={unheld.length > 0 ? props.status.limits.calls : above(2 * used)}
                />
              </label>
            );
          })}
          <button class={isUnusable ? undefined : 'primary'} aria-disabled={busy}>
            {isUnusable ? 'Go on, however many are unusable' : raising}
          </button>
        </form>
      )}
      {error && <Notice tone="bad">Could not resume: {error.message}</Notice>}
    </Notice>
  );
}
