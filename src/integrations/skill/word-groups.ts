// `learn --mode llm`: a model behind an API words the groups of tellings, as the skill asks of an agent.

import { NotFoundError } from '../../events/errors.js'
import type { RulesProblem } from '../../learners/enforcement/file/format.js'
import { splitSections } from '../../learners/enforcement/file/sections.js'
import {
  type CallBudget,
  ModelClient,
  type ModelFailure,
  StopCondition,
} from '../../learners/knowledge/model/client.js'
import type { ChatMessage } from '../../learners/knowledge/model/prompt.js'
import { type ModelOptions, modelSettings } from '../../learners/knowledge/model/settings.js'
import { WORDING_EXTRACTOR } from '../../learners/knowledge/sources.js'
import type { Group } from '../../learners/knowledge/wordings/groups.js'
import type { Memory } from '../../memory/memory.js'
import { wordingTeaching } from './text.js'
import { correction, NO_RULES, TOML_REPLY, tomlIn } from './toml-reply.js'
import { describeGroup, type SubmittedWording, splitWordings, submitWordings } from './wordings.js'

/** The totals of one run. */
export interface GroupWording {
  calls: number
  wordings: SubmittedWording[]
  /** Groups in which the model saw no lesson. They stay as they are, and are not sent again. */
  skipped: number
  /** Groups that the next run will send again. */
  failed: number
  /** Each distinct failure once. */
  errors: ModelFailure[]
  /** Why the run ended with groups still untried. */
  stopped?: ModelFailure
}

interface Answer {
  toml: string
  wordings: SubmittedWording[]
  errors: RulesProblem[]
  failure?: ModelFailure
}

/** The teaching is long, so one request takes several groups. */
const GROUPS_AT_ONCE = 6
/** How many of the other groups are named, so that the model can join one. */
const NAMED_GROUPS = 40
const PREFACE = `You put what a user keeps telling their agent into lasting rules, which Hardwon checks before each tool \
call of the agent, and at the end of each turn. Answer with the TOML alone, or with ${NO_RULES} if no group is a lesson.`

/** Sends nothing until it is given a memory. Throws an `InputError` if a setting cannot be used. */
export class GroupWriter {
  private readonly client: ModelClient
  private readonly model: string

  constructor(budget: CallBudget, options: ModelOptions = {}) {
    const settings = modelSettings(options, TOML_REPLY.timeoutS)
    const task = { instructions: `${PREFACE}\n\n${wordingTeaching()}`, maxReplyTokens: TOML_REPLY.maxTokens }
    this.client = new ModelClient(settings, task, budget)
    this.model = settings.model
  }

  /** Words the groups of each memory's scope that have no wording yet. Each is stored as soon as it is written. */
  async word(memories: readonly Memory[]): Promise<GroupWording> {
    const run: GroupWording = { calls: 0, wordings: [], skipped: 0, failed: 0, errors: [] }
    const stopCondition = new StopCondition()
    for (const memory of memories) {
      const tried = new Set<string>()
      while (!run.stopped) {
        const groups = await memory.extraction.groups({ extractor: this.extractor })
        const batch = groups.filter(({ id, worded }) => !worded && !tried.has(id)).slice(0, GROUPS_AT_ONCE)
        if (batch.length === 0) break
        for (const { id } of batch) tried.add(id)
        const failure = await this.wordBatch(memory, batch, groups, run)
        if (stopCondition.shouldStop(failure)) run.stopped = failure
      }
    }
    return { ...run, calls: this.client.calls }
  }

  private get extractor(): string {
    return `${WORDING_EXTRACTOR}:${this.model}`
  }

  private async wordBatch(
    memory: Memory,
    batch: Group[],
    all: Group[],
    run: GroupWording,
  ): Promise<ModelFailure | undefined> {
    const { wordings, errors, failure } = await this.ask(memory, question(batch, all))
    run.wordings.push(...wordings)
    const left = batch.filter(({ id }) => !wordings.some(({ replaces }) => replaces.includes(id)))
    const fault =
      failure ?? (errors[0] && { kind: 'reply' as const, message: `A wording was dropped: ${errors[0].message}` })
    if (!fault) {
      for (const { id } of left) await skipUnlessGone(memory, id, this.extractor)
      run.skipped += left.length
    } else if (fault.kind !== 'cap') {
      run.failed += left.length
      if (!run.errors.some(({ message }) => message === fault.message)) run.errors.push(fault)
    }
    return fault
  }

  /** The model gets one chance to mend its errors. */
  private async ask(memory: Memory, content: string): Promise<Answer> {
    const asked: ChatMessage = { role: 'user', content }
    const first = await this.answer(memory, [asked])
    if (first.errors.length === 0 || first.failure || first.toml === '') return first
    const second = await this.answer(memory, [asked, ...correction(first.toml, first.errors)])
    return { ...second, wordings: [...first.wordings, ...second.wordings] }
  }

  private async answer(memory: Memory, messages: ChatMessage[]): Promise<Answer> {
    const { raw, error: failure } = await this.client.complete(messages)
    const toml = tomlIn(raw)
    if (toml === NO_RULES) return { toml, wordings: [], errors: [], failure }
    const { entries, rest } = splitWordings(toml)
    // A reply that was cut off may end in an entry that has its text, and has lost its bindings.
    const whole = failure && rest.trim() === '' ? entries.slice(0, -1) : entries
    const { wordings, errors } = await submitWordings(memory, whole, { model: this.model })
    return { toml, wordings, errors: [...errors, ...problemsOfRest(rest, entries.length)], failure }
  }
}

function question(batch: Group[], all: Group[]): string {
  const others = all.filter((group) => !batch.includes(group)).slice(0, NAMED_GROUPS)
  const named = others.map(({ id, text }) => `group ${id}: ${JSON.stringify(text)}`)
  return [
    ...batch.map((group) => describeGroup(group).join('\n')),
    ...(named.length > 0 ? [`Name one of these only to join it to a group above:\n${named.join('\n')}`] : []),
  ].join('\n\n')
}

/** What is left of a reply without its wordings. Anything there may be a wording that went wrong. */
function problemsOfRest(rest: string, wordings: number): RulesProblem[] {
  const { sections, problems } = splitSections(rest)
  const strays = sections.slice(1).filter(({ data }) => data)
  const found = [...problems, ...strays.map(({ line }) => ({ line, message: 'Each entry needs `groups`.' }))]
  return found.length + wordings > 0 ? found : [{ line: 1, message: `Write \`[[rules]]\` entries, or ${NO_RULES}.` }]
}

/** A person may have had the group forgotten while the model read it. */
async function skipUnlessGone(memory: Memory, id: string, extractor: string): Promise<void> {
  await memory.extraction.skipGroup(id, extractor).catch((error: unknown) => {
    if (!(error instanceof NotFoundError)) throw error
  })
}
