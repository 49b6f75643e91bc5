// The package's API. docs/extending.md and docs/api.md describe it.

export { z } from 'zod';

export { checkStudy } from './studies/checks/check-study.js';
export { InputError, UnavailableError } from './core/input/errors.js';
export { episodeAt, treatmentsIn } from './core/fork/lineage.js';
export { modelParam } from './core/calls/model.js';
export { markedIfCut } from './core/replies/ending.js';
export { readChoice, readInteger, readLetter, readNumber } from './core/replies/readers.js';
export { defineStudy } from './core/study/study.js';
export { connect } from './services/client/connect.js';
export { readTable } from './services/client/read-table.js';
export { runFork } from './services/client/run-fork.js';
export { runSweep } from './services/client/run-sweep.js';
export { scoreSweep } from './services/client/score-sweep.js';
export { subscribe } from './services/client/subscribe.js';
export { checkGame } from './studies/network-games/check-game.js';
export { defineGame } from './studies/network-games/game.js';
export * from './analysis/index.js';
export { readRows } from './core/items/read-rows.js';
export { wire } from './core/networks/wire.js';

export type { Analysis } from './core/views/analysis.js';
export type { SweepData } from './core/study/sweep-data.js';
export type { MurmurEvent } from './core/events/event.js';
export type { ForkRequest } from './core/fork/request.js';
export type { Model } from './core/calls/model.js';
export type { Rehearsal } from './core/episode/rehearse.js';
export type { Report } from './core/views/report.js';
export type { Scene } from './core/episode/scene.js';
export type { WrittenScore } from './core/score/score.js';
export type { Study } from './core/study/study.js';
export type { Measure } from './core/study/analysis.js';
export type { RoundContext } from './core/study/question.js';
export type { Episode } from './core/episode/episode.js';
export type { Fact } from './core/events/fact.js';
export type { Item } from './core/items/item.js';
export type { Row } from './core/values/table.js';
export type { Turn } from './core/episode/turn.js';
export type { Power } from './core/views/power.js';
export type { Status } from './core/views/status.js';
export type { Murmur } from './services/client/connect.js';
export type { BuiltInEvent, EventOf, Subscription } from './services/client/subscribe.js';
export type { Plugin } from './services/setup/plugins.js';
export type { Game } from './studies/network-games/game.js';
