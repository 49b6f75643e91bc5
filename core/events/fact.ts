/** Something that happened. `{ type: 'agent.acted' }` is published as `murmur.agent.acted.v1`. */
export interface Fact {
  type: string;
}
