import { useState } from 'preact/hooks';

interface Typed {
  value: string;
  onInput(event: { currentTarget: { value: string } }): void;
}

/** The attributes of an input that keeps what is typed into it. */
export function useTyped(first = ''): Typed {
  const [value, setValue] = useState(first);
  return { value, onInput: ({ currentTarget }) => setValue(currentTarget.value) };
}
