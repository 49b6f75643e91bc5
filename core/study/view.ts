import type { Episode } from '../episode/episode.js';
import type { Scene } from '../episode/scene.js';
import type { PlayedTurn } from '../episode/turn.js';
import type { Row } from '../values/table.js';
import type { Selection } from './data.js';

/** Picks the episodes that have a row of its selection. */
export interface Filter extends Selection {
  /** Rows with one of these values do not count. */
  unless?: Row;
  /** Whom such a row is about, in a list of episodes. */
  who?(row: Row): string;
}

/** A column of a metric table that holds text. */
export interface TextColumn {
  table: string;
  column: string;
}

/** How a study is shown to people and to judges. */
export interface StudyView<Params, I, F> {
  title: string;
  /** The paper that it follows, as the methods cite it. */
  paper?: string;
  /** An item as `plan` shows it, where its own fields could be misread. */
  showItem?(item: NonNullable<I>): Record<string, unknown>;
  /** What its scenes call the agent in a seat, if not "Agent SEAT". A fork is described in those words. */
  agentName?(seat: number): string;
  /** Named ways to pick episodes: those that have such a row. */
  filters?: Record<string, Filter>;
  /** What a search reads beside the models' replies, such as the words of rule-based agents. */
  texts?: TextColumn[];
  /** An episode so far, readable. By default each round's replies and facts. */
  show?(facts: F[], episode: Episode<Params, I>): Scene[];
  /** What `murmur score` quotes to a judge, with no prompt and no sign of the cell. By default the replies. */
  transcript?(facts: F[], episode: Episode<Params, I>): PlayedTurn[];
}
