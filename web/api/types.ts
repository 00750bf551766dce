import type { OperationName, OperationTypes } from '../../src/memory/operations/index.js'

// Short names for what the table of operations takes and gives.

export type InputOf<Name extends OperationName> = OperationTypes[Name]['sent']
export type ResultOf<Name extends OperationName> = AsJson<OperationTypes[Name]['result']>
type AsJson<Value> = Value extends undefined ? null : Value

export type Me = ResultOf<'me'>
export type Status = ResultOf<'status'>
export type Explanation = ResultOf<'why'>

export type Day = ResultOf<'activity'>[number]
export type Report = ResultOf<'report'>
export type RulePage = ResultOf<'rulePage'>
export type Rule = RulePage['rules'][number]
export type Fix = NonNullable<Rule['fix']>
export type RuleExplanation = Extract<Explanation, { kind: 'rule' }>

export type Item = ResultOf<'knowledge'>[number]
export type Procedure = Extract<Item, { kind: 'procedure' }>
export type Lesson = Procedure['lessons'][number]
export type Binding = NonNullable<Item['bindings']>[number]
export type KnowledgeExplanation = Extract<Explanation, { kind: Item['kind'] }>
export type Background = ResultOf<'background'>
export type PassageTurn = Background['passages'][number]['turns'][number]
export type ReviewOptions = Omit<InputOf<'review'>, 'id' | 'action'>

export type Findings = ResultOf<'page.findings'>
export type QueueEntry = ResultOf<'page.queue'>['entries'][number]
export type Instruction = ResultOf<'page.rules'>['rules'][number]
export type RuleTrial = ResultOf<'page.rule'>
export type Backtest = NonNullable<RuleTrial['backtest']>
export type WrittenRule = Extract<Explanation, { kind: 'written' }>
export type HoldLog = ResultOf<'log'>

export type ReflexExplanation = Extract<Explanation, { about: 'rule' }>

export type Source = ResultOf<'trust.list'>[number]
export type Checkpoint = ResultOf<'checkpoints'>[number]
export type RollbackResult = ResultOf<'rollback'>

/** The same id may be in several scopes, so a thing is named by both. */
export interface Ref {
  id: string
  scope?: string
}
