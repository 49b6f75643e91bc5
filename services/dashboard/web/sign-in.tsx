import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { asApiError, isToken, request, switchToken } from './data/request.js';
import { useTyped } from './data/typed.js';
import { Notice } from './parts/notice.js';
import { Title } from './parts/title.js';

const REFUSED = 'This token is not accepted.';

export function SignIn(): VNode {
  const typed = useTyped();
  const [problem, setProblem] = useState<string>();

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const token = typed.value.trim();
    if (!isToken(token)) return setProblem(REFUSED);

    try {
      await request('v1/about', { token });
      switchToken(token);
    } catch (cause) {
      const { status, message } = asApiError(cause);
      setProblem(status === 401 ? REFUSED : message);
    }
  }

  return (
    <form class="card sign-in" onSubmit={submit}>
      <Title text="This dashboard needs a token" />
      <p class="muted">
        Open the link that <code>murmur ui</code> printed, or give the token in it. On a cluster,
        give its <code>MURMUR_TOKEN</code>, or <code>MURMUR_READ_TOKEN</code> to look without
        changing anything. A cluster’s token is kept until you close this tab.
      </p>
      <label>
        Token
        <input type="password" autocomplete="off" required {...typed} />
      </label>
      {problem && <Notice tone="bad">{problem}</Notice>}
      <button class="primary">Open the dashboard</button>
    </form>
  );
}
